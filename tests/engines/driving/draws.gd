extends SceneTree
## Prints the draw for each key in a file.


func _init() -> void:
	var draws: Array[int] = []
	for key: Array in JSON.parse_string(
		FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0])
	):
		draws.append(int(TrackwrightChance.draw(key[0], key[1], key[2], key[3]) * (1 << 32)))
	print(JSON.stringify(draws))
	quit()
