@tool
class_name TrackwrightLevelFile
extends Resource
## A [code].trackwright[/code] file, which is level JSON, and the glTF model beside it.

## The whole file. Its numbers are all floats, so cast an id before you compare it.
@export_storage var data: Dictionary = {}
@export_storage var model_path: String = ""


## A new instance of the model, or null if it cannot be read.
func instantiate_model() -> Node3D:
	if Engine.is_editor_hint() and not _is_imported():
		return null  # The editor is about to import it.
	if _is_imported():
		var scene: PackedScene = load(model_path)
		return scene.instantiate() if scene else null
	var document: GLTFDocument = GLTFDocument.new()
	var state: GLTFState = GLTFState.new()
	if document.append_from_buffer(FileAccess.get_file_as_bytes(model_path), "", state) != OK:
		push_error("Trackwright cannot read the model %s. Export the level again." % model_path)
		return null
	return document.generate_scene(state)


## False until the editor has seen the last export. Its import would then be the earlier level.
func _is_imported() -> bool:
	if not FileAccess.file_exists(model_path):
		return ResourceLoader.exists(model_path)  # An exported game has only the import.
	var digests: ConfigFile = ConfigFile.new()
	var name: String = "%s-%s.md5" % [model_path.get_file(), model_path.md5_text()]
	var hidden: bool = ProjectSettings["application/config/use_hidden_project_data_directory"]
	if digests.load("res://%s/imported/%s" % [".godot" if hidden else "godot", name]) != OK:
		return false
	return digests.get_value("", "source_md5", "") == FileAccess.get_md5(model_path)
