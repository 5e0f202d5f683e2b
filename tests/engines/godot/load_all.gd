extends SceneTree
## Loads every script and scene that the command line names.


func _initialize() -> void:
	var loaded := 0
	for path: String in OS.get_cmdline_user_args():
		loaded += int(load("res://" + path) != null)
	print(JSON.stringify({"loaded": loaded}))
	quit()
