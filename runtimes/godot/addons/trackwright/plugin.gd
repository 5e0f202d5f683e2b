@tool
extends EditorPlugin
## Shows a level anew in the open scenes after each export. The nodes work without the plugin too.


func _enter_tree() -> void:
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	files.resources_reimported.connect(_refresh)
	files.resources_reload.connect(_refresh)


func _refresh(paths: PackedStringArray) -> void:
	for root: Node in EditorInterface.get_open_scene_roots():
		for node: Node in root.find_children("*", "Node3D", true, false) + [root]:
			var level: TrackwrightLevel = node as TrackwrightLevel
			if level == null or level.file == null:
				continue
			if level.file.resource_path in paths or level.file.model_path in paths:
				level.rebuild.call_deferred()
