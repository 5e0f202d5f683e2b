class_name TrackwrightTown
extends Node
## Runs the traffic on a level's roads, and shows its cars and its lights.

## The colour is "green", "yellow" or "red".
signal light_changed(light: String, colour: String)

## The traffic is worked out once in so many seconds, and its cars glide in between.
const STEP: float = 0.1
const LAMPS: Dictionary[String, Color] = {
	"red": Color(1.0, 0.12, 0.08), "yellow": Color(1.0, 0.75, 0.05), "green": Color(0.1, 1.0, 0.35)
}

@export var level: TrackwrightLevel
## A car that faces +Z. Make its root an [AnimatableBody3D], and it is solid.
@export var car_scene: PackedScene
## A small town gets fewer: one for each 60 m of lane.
@export_range(0, 200, 1, "or_greater") var most_cars: int = 60
@export var town_seed: int = 0
## Turn this off to show lights of your own, through [signal light_changed].
@export var show_lights: bool = true
## The cars that traffic stops for, such as the player's. A race adds its own.
@export var obstacles: Array[Node3D] = []

## It is null until the first physics frame, and in a level that has no roads.
var traffic: TrackwrightTraffic
## One for each of the traffic's cars.
var cars: Array[Node3D] = []

var _roads: Dictionary = {}
var _lowest: float = INF
var _since_step: float = 0.0
var _from: Array[Transform3D] = []
var _to: Array[Transform3D] = []
var _colours: Dictionary[String, String] = {}
## For a light's name, the material of each of its lamps.
var _lamps: Dictionary[String, Array] = {}
var _passing_through: Array[PhysicsBody3D] = []


func _ready() -> void:
	if level == null or car_scene == null:
		push_error("%s needs a TrackwrightLevel and a car scene." % get_path())
	elif level.file and level.file.data.get("roads"):
		_roads = level.file.data.roads.derived
	set_physics_process(not not _roads.get("lanes"))


func _physics_process(delta: float) -> void:
	if traffic == null:
		_begin()  # By now, the cars to keep clear of are in their places.
		return
	_since_step += delta
	if _since_step >= STEP:
		_since_step = fmod(_since_step, STEP)
		_step()
	for index: int in cars.size():
		if cars[index].visible and _from[index] != _to[index]:
			cars[index].transform = _from[index].interpolate_with(_to[index], _since_step / STEP)


## Whether traffic stops for this car and is solid to it. If not, each passes through the other.
## A car does not turn solid while one of the town's is close by, so ask again.
func heed(car: Node3D, heeded: bool) -> void:
	var body: PhysicsBody3D = car as PhysicsBody3D
	if heeded == (car in obstacles) and (body == null or heeded != (body in _passing_through)):
		return
	if heeded and not _is_free(level.to_local(car.global_position)):
		return
	obstacles.erase(car)
	_passing_through.erase(body)
	if heeded:
		obstacles.append(car)
	elif body:
		_passing_through.append(body)
	_set_solid(body, heeded)


## Stands a car that faces +Z on the nearest lane, clear of the traffic.
func put_on_road(car: Node3D) -> void:
	var from: Vector3 = level.to_local(car.global_position)
	var best: Transform3D = Transform3D.IDENTITY
	var least: float = INF
	for lane: Dictionary in _roads.get("lanes", []):
		var points: Array = lane.points
		for index: int in points.size() - 1:
			var entry: Vector3 = TrackwrightLevel.vector_of(points[index])
			var exit: Vector3 = TrackwrightLevel.vector_of(points[index + 1])
			var middle: Vector3 = (entry + exit) / 2.0
			_lowest = minf(_lowest, entry.y)
			if middle.distance_to(from) < least and entry != exit and _is_free(middle):
				least = middle.distance_to(from)
				best = Transform3D(Basis.looking_at(exit - entry, Vector3.UP, true), middle)
	level.put(car, best)


## Whether a car that [method put_on_road] placed has since fallen off the world, or lies flipped.
func has_lost(car: RigidBody3D) -> bool:
	var flipped: bool = car.global_basis.y.y < 0.3 and car.linear_velocity.length() < 0.2
	return flipped or level.to_local(car.global_position).y < _lowest - 50.0


func _is_free(point: Vector3) -> bool:
	return cars.all(func(each: Node3D) -> bool: return each.position.distance_to(point) > 7.0)


func _begin() -> void:
	var metres: float = 0.0
	for lane: Dictionary in _roads.lanes:
		metres += lane.length
	var count: int = mini(most_cars, ceili(metres / 60.0))
	traffic = TrackwrightTraffic.new(level.file.data, count, town_seed, _obstacle_points())
	if traffic.error:
		push_error(traffic.error)
		set_physics_process(false)
		return
	var holder: Node3D = Node3D.new()
	level.add_child(holder)
	tree_exiting.connect(holder.queue_free)
	for each: TrackwrightTraffic.TownCar in traffic.cars:
		_to.append(_stance_of(each))
		cars.append(car_scene.instantiate())
		cars[-1].transform = _to[-1]
		holder.add_child(cars[-1])
	for body: PhysicsBody3D in _passing_through:
		_set_solid(body, false)
	for line: Dictionary in _roads.stop_lines:
		if line.light and show_lights:
			holder.add_child(_make_light(line))
	_step()


func _step() -> void:
	traffic.step(STEP, _obstacle_points())
	_from = _to.duplicate()
	for each: TrackwrightTraffic.TownCar in traffic.cars:
		var car: Node3D = cars[each.index]
		_to[each.index] = _stance_of(each)
		if car.visible == each.away:  # It has left by a portal, or come back.
			car.visible = not each.away
			car.transform = _to[each.index]
			car.process_mode = PROCESS_MODE_DISABLED if each.away else PROCESS_MODE_INHERIT
			car.reset_physics_interpolation()
			_from[each.index] = car.transform
	for light: Dictionary in _roads.lights:
		var title: String = light.name
		if _colours.get(title) != traffic.colour(title):
			_colours[title] = traffic.colour(title)
			_light_lamps(title)
			light_changed.emit(title, _colours[title])


func _stance_of(car: TrackwrightTraffic.TownCar) -> Transform3D:
	return Transform3D(Basis.looking_at(car.forward, Vector3.UP, true), car.point)


func _obstacle_points() -> PackedVector3Array:
	var points: PackedVector3Array = []
	for index: int in obstacles.size():
		if is_instance_valid(obstacles[index]):
			points.append(level.to_local(obstacles[index].global_position))
	return points


func _set_solid(body: PhysicsBody3D, solid: bool) -> void:
	for car: Node3D in cars:
		if body and car is PhysicsBody3D:
			if solid:
				body.remove_collision_exception_with(car)
			else:
				body.add_collision_exception_with(car)


## A post beside the stop line, whose lamps face the traffic.
func _make_light(line: Dictionary) -> Node3D:
	var title: String = line.light
	var post: Node3D = Node3D.new()
	post.transform = TrackwrightLevel.pose_of({"point": line.post, "forward": line.forward})
	var steel: StandardMaterial3D = StandardMaterial3D.new()
	steel.albedo_color = Color(0.1, 0.11, 0.12)
	_add_box(post, steel, Vector3(0.0, 1.3, 0.0), Vector3(0.14, 2.6, 0.14))
	_add_box(post, steel, Vector3(0.0, 3.3, 0.0), Vector3(0.56, 1.5, 0.3))
	if title not in _lamps:
		_lamps[title] = [
			StandardMaterial3D.new(), StandardMaterial3D.new(), StandardMaterial3D.new()
		]
	for index: int in 3:
		var lamp: StandardMaterial3D = _lamps[title][index]
		lamp.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		_add_box(post, lamp, Vector3(0.0, 3.77 - 0.47 * index, -0.14), Vector3(0.38, 0.38, 0.1))
	return post


func _light_lamps(title: String) -> void:
	var lamps: Array = _lamps.get(title, [])
	for index: int in lamps.size():
		var colour: String = LAMPS.keys()[index]
		var lamp: StandardMaterial3D = lamps[index]
		lamp.albedo_color = LAMPS[colour].darkened(0.0 if colour == _colours[title] else 0.82)


func _add_box(parent: Node3D, material: Material, middle: Vector3, size: Vector3) -> void:
	var mesh: BoxMesh = BoxMesh.new()
	mesh.size = size
	mesh.material = material
	var box: MeshInstance3D = MeshInstance3D.new()
	box.mesh = mesh
	box.position = middle
	parent.add_child(box)
