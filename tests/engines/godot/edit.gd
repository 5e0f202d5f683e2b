@tool
extends EditorPlugin
## In the editor: saves the game's scene and settings, and sees another export arrive.

const SCENE := "res://trackwright/game/main.tscn"


func _ready() -> void:
	await get_tree().create_timer(0.1).timeout
	var files := EditorInterface.get_resource_filesystem()
	while files.is_scanning() or not EditorInterface.get_edited_scene_root():
		await get_tree().create_timer(0.2).timeout
	var level: Node = EditorInterface.get_edited_scene_root().get_node("Level")
	var seen := {"before": await shown(level, "")}
	level.get_node("../Race").countdown = 1
	EditorInterface.save_scene_as(SCENE, false)
	ProjectSettings.set_setting("application/config/description", "Mine")
	ProjectSettings.save()
	await get_tree().create_timer(1.0).timeout  # Files' times are whole seconds.
	for file: String in ["level.trackwright", "level.glb"]:
		DirAccess.copy_absolute(
			OS.get_environment("NEXT_EXPORT").path_join(file), "res://trackwright/" + file
		)
	files.scan_sources()
	seen.after = await shown(level, seen.before.track)
	print(JSON.stringify(seen))
	get_tree().quit()


## Once the level has a model, and a track by another name than this.
func shown(level: Node, earlier: String) -> Dictionary:
	for attempt in 200:
		await get_tree().create_timer(0.2).timeout
		for mesh: MeshInstance3D in level.find_children("*", "MeshInstance3D", true, false):
			var is_road: bool = mesh.get_meta("extras", {}).get("surface") == "asphalt"
			if is_road and level.track_data.name != earlier:
				return {"track": level.track_data.name, "across": mesh.get_aabb().size.x}
	return {}
