@tool
class_name TrackwrightLevelLoader
extends ResourceFormatLoader
## Makes a [TrackwrightLevelFile] of each [code].trackwright[/code] file. Godot finds it by itself.

const EXTENSION: String = "trackwright"


func _get_recognized_extensions() -> PackedStringArray:
	return [EXTENSION]


func _handles_type(type: StringName) -> bool:
	return type == &"Resource"


func _get_resource_type(path: String) -> String:
	return "Resource" if path.get_extension() == EXTENSION else ""


func _get_resource_script_class(path: String) -> String:
	return "TrackwrightLevelFile" if path.get_extension() == EXTENSION else ""


func _get_dependencies(path: String, _add_types: bool) -> PackedStringArray:
	return [_model_path(path)]


func _load(path: String, _original: String, _threads: bool, _cache_mode: int) -> Variant:
	var json: JSON = JSON.new()
	if json.parse(FileAccess.get_file_as_string(path)) != OK:
		return _refuse(path, "line %d: %s" % [json.get_error_line() + 1, json.get_error_message()])
	var data: Dictionary = json.data if json.data is Dictionary else {}
	if str(data.get("format")) != "trackwright" or str(data.get("axes")) not in ["godot", "gltf"]:
		return _refuse(path, "it is not a level on Godot's axes")
	var file: TrackwrightLevelFile = TrackwrightLevelFile.new()
	file.data = data
	file.model_path = _model_path(path)
	return file


func _model_path(path: String) -> String:
	return path.get_basename() + ".glb"


func _refuse(path: String, cause: String) -> Error:
	push_error("Trackwright cannot read %s (%s). Export the level again." % [path, cause])
	return ERR_PARSE_ERROR
