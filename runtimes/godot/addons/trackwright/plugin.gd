@tool
extends EditorPlugin
## Lists levels in the FileSystem dock from the first, and shows each new export in open scenes.


func _enter_tree() -> void:
	# Godot adds the loader itself, but only after it has first looked through the project's files.
	var known: PackedStringArray = ResourceLoader.get_recognized_extensions_for_type("Resource")
	if TrackwrightLevelLoader.EXTENSION not in known:
		ResourceLoader.add_resource_format_loader(TrackwrightLevelLoader.new())
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	files.resources_reimported.connect(_refresh)
	files.resources_reload.connect(_refresh)


func _enable_plugin() -> void:
	EditorInterface.get_resource_filesystem().scan()


func _refresh(paths: PackedStringArray) -> void:
	for root: Node in EditorInterface.get_open_scene_roots():
		for node: Node in root.find_children("*", "Node3D", true, false) + [root]:
			var level: TrackwrightLevel = node as TrackwrightLevel
			if level == null or level.file == null:
				continue
			if level.file.resource_path in paths or level.file.model_path in paths:
				level.rebuild.call_deferred()
