extends SceneTree
## Runs an exported game unseen, and saves the frame at a time of the race. See godot_picture.py.

const SECONDS: float = 20.0


func _initialize() -> void:
	RenderingServer.render_loop_enabled = false
	change_scene_to_file("res://trackwright/game/main.tscn")
	await create_timer(SECONDS).timeout
	RenderingServer.render_loop_enabled = true
	for frame: int in 2:
		await RenderingServer.frame_post_draw
	quit(root.get_texture().get_image().save_jpg("res://picture.jpg", 0.88))
