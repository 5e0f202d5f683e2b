@tool
class_name TrackwrightLevel
extends Node3D
## Shows a level, with its colliders and its markers. You may move it or turn it, but not scale it.
##
## What it makes is not saved with the scene, so each export shows up by itself.

## For each surface, the shares that it leaves of a vehicle's grip (x) and of its top speed (y).
const SURFACES: Dictionary[String, Vector2] = {
	"asphalt": Vector2(1.0, 1.0),
	"dirt": Vector2(0.7, 0.85),
	"grass": Vector2(0.55, 0.5),
	"ice": Vector2(0.25, 1.0),
}

## The [code].trackwright[/code] file that Trackwright exported.
@export var file: TrackwrightLevelFile:
	set(value):
		file = value
		if is_inside_tree():
			rebuild()
## For a kind of marker, the scene to show at each. It is scaled by the marker's size.
@export var marker_scenes: Dictionary[String, PackedScene] = {}:
	set(value):
		marker_scenes = value
		if is_inside_tree():
			rebuild()
## The physics layers of the colliders.
@export_flags_3d_physics var collision_layer: int = 1

## The first track of the level. It is null for a level of only roads, and in the editor.
var track: TrackwrightTrack
## That track as the file has it, or else empty.
var track_data: Dictionary = {}
var vehicle: TrackwrightVehicle = TrackwrightVehicle.new()
var markers: Array[TrackwrightMarker] = []

var _content: Node3D
var _cell_size: float = 1.0
var _cells: Dictionary[Vector2i, Array] = {}


func _enter_tree() -> void:
	if _content == null:  # Not in _ready, so that every other node's _ready finds it built.
		rebuild()


func _get_configuration_warnings() -> PackedStringArray:
	return [] if file else ["Drag a .trackwright file onto File."]


## "asphalt", "dirt", "grass", "ice" or "wall". It is empty for a collider that is not a level's.
## Give one of your own the metadata [code]surface[/code], and it counts too.
static func surface_of(collider: Object) -> String:
	return str(collider.get_meta(&"surface", "")) if collider else ""


## The entry in [constant SURFACES] for a collider. Anything unknown is like asphalt.
static func going_on(collider: Object) -> Vector2:
	return SURFACES.get(surface_of(collider), Vector2.ONE)


## Faces +Z along the road. `up` is square to the road, and `forward` may be level.
static func stance(point: Vector3, forward: Vector3, up: Vector3) -> Transform3D:
	forward.y = -(forward.x * up.x + forward.z * up.z) / up.y
	return Transform3D(Basis.looking_at(forward, up, true), point)


## The [method stance] of one of the file's records that has a point and a forward.
static func pose_of(record: Dictionary) -> Transform3D:
	var up: Vector3 = vector_of(record.get("up", [0.0, 1.0, 0.0]))
	return stance(vector_of(record.point), vector_of(record.forward), up)


## One of the file's points or directions.
static func vector_of(numbers: Variant) -> Vector3:
	var listed: Array = numbers
	var xyz: PackedFloat64Array = PackedFloat64Array(listed)
	return Vector3(xyz[0], xyz[1], xyz[2])


## Makes everything anew from [member file].
func rebuild() -> void:
	if _content:
		_content.free()
	_content = Node3D.new()
	markers.clear()
	_cells.clear()
	var tracks: Array = file.data.get("tracks", []) if file else []
	track_data = tracks[0] if tracks else {}
	var limits: Dictionary = track_data.get("vehicle", {})
	vehicle = TrackwrightVehicle.new(limits)
	track = TrackwrightTrack.new(file.data) if tracks and not Engine.is_editor_hint() else null
	if track and track.error:
		push_error(track.error)
		track = null
	var model: Node3D = file.instantiate_model() if file else null
	if model:
		_content.add_child(model)
		for mesh: MeshInstance3D in model.find_children("*", "MeshInstance3D", true, false):
			_give_collider(mesh)
	if tracks:
		_add_markers()
	add_child(_content)
	update_configuration_warnings()


## Stands a car still, at a transform in the level's space.
func put(car: Node3D, where: Transform3D) -> void:
	car.global_transform = (global_transform * where).scaled_local(car.global_basis.get_scale())
	if car is RigidBody3D:
		(car as RigidBody3D).linear_velocity = Vector3.ZERO
		(car as RigidBody3D).angular_velocity = Vector3.ZERO
	elif car is CharacterBody3D:
		(car as CharacterBody3D).velocity = Vector3.ZERO
	car.force_update_transform()
	car.reset_physics_interpolation()


## The markers that a car touches on a short move, between two points of the level's space.
func markers_between(from: Vector3, to: Vector3) -> Array[TrackwrightMarker]:
	var found: Array[TrackwrightMarker] = []
	for marker: TrackwrightMarker in _cells.get(_cell_of(to), []):
		var miss: Vector3 = Geometry3D.get_closest_point_to_segment(marker.position, from, to)
		miss = (miss - marker.position) * marker.basis
		var radius: float = (marker.size + vehicle.width) / 2.0
		var under: float = maxf(marker.above, 0.0) if marker.kind == "boost" else 0.0
		if Vector2(miss.x, miss.z).length() <= radius:
			if absf(miss.y + under) < 1.2 * vehicle.width:
				found.append(marker)
	return found


func _give_collider(mesh: MeshInstance3D) -> void:
	var extras: Dictionary = mesh.get_meta(&"extras", {})
	if not extras.has("surface"):
		return
	if mesh.find_children("*", "StaticBody3D", false, false).is_empty():
		mesh.create_trimesh_collision()
	for body: StaticBody3D in mesh.find_children("*", "StaticBody3D", false, false):
		body.set_meta(&"surface", extras.surface)
		body.collision_layer = collision_layer
		for shape: CollisionShape3D in body.find_children("*", "CollisionShape3D", false, false):
			shape.shape.set(&"backface_collision", true)


func _add_markers() -> void:
	_cell_size = vehicle.length + 0.1 * vehicle.top_speed
	for record: Dictionary in track_data.derived.markers:
		var marker: TrackwrightMarker = TrackwrightMarker.new()
		for key: String in ["id", "kind", "size", "properties", "above"]:
			marker.set(key, record[key])
		marker.transform = pose_of(record)
		if marker_scenes.get(marker.kind):
			var look: Node3D = marker_scenes[marker.kind].instantiate()
			look.scale *= marker.size
			marker.add_child(look)
		_content.add_child(marker)
		markers.append(marker)
		_cell_size = maxf(_cell_size, marker.size + vehicle.length + 0.1 * vehicle.top_speed)
	for marker: TrackwrightMarker in markers:
		for step: int in 9:
			@warning_ignore("integer_division")
			var cell: Vector2i = _cell_of(marker.position) + Vector2i(step % 3 - 1, step / 3 - 1)
			_cells[cell] = _cells.get(cell, []) + [marker]


func _cell_of(point: Vector3) -> Vector2i:
	return Vector2i(floori(point.x / _cell_size), floori(point.z / _cell_size))
