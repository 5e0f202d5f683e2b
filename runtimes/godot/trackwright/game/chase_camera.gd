extends Camera3D
## Follows a car from behind, and widens its view with the speed.

const Car := preload("car.gd")

var _car: Car
var _heading: Vector3
var _last: Vector3


func follow(car: Car) -> void:
	_car = car
	near = 0.1 * car.vehicle.length
	far = 1000.0 * car.vehicle.length
	_last = Vector3.INF


func _physics_process(delta: float) -> void:
	if _car == null:
		return
	var vehicle: TrackwrightVehicle = _car.vehicle
	var jumped: bool = _car.global_position.distance_to(_last) > 3.0 * vehicle.top_speed * delta
	_last = _car.global_position
	var ahead: Vector3 = _car.global_basis.z
	ahead.y = clampf(ahead.y, -0.5, 0.5) * 0.7
	var weight: float = 1.0 if jumped else minf(5.0 * delta / vehicle.seconds, 1.0)
	_heading = _heading.lerp(ahead, weight).normalized()
	var focus: Vector3 = _last + Vector3.UP * 0.8 * vehicle.width
	var behind: float = vehicle.length + 1.5 * vehicle.width
	var eye: Vector3 = focus - _heading * behind + Vector3.UP * 0.95 * vehicle.width
	look_at_from_position(_in_sight(focus, eye), focus + _heading * vehicle.length)
	fov = lerpf(fov, 60.0 + 18.0 * absf(_car.speed) / vehicle.top_speed, weight)
	if jumped:
		reset_physics_interpolation()


## Nearer to the car, if a hill or a tunnel's roof is in the way.
func _in_sight(focus: Vector3, eye: Vector3) -> Vector3:
	var ray: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.create(focus, eye)
	var hit: Dictionary = get_world_3d().direct_space_state.intersect_ray(ray)
	if hit.is_empty() or hit.collider is Car:
		return eye
	var point: Vector3 = hit.position
	return point.move_toward(focus, 2.0 * near)
