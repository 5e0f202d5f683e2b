extends Node
## Works the controls of the car that is its parent: from the player's input, or as the AI advises.

const Car := preload("car.gd")

## Null when there is no race.
var racer: TrackwrightRacer
var human: bool = false

var _wheel: float = 0.0
var _blocked: float = 0.0
var _backing: float = 0.0

@onready var _car: Car = get_parent()


func _init() -> void:
	process_physics_priority = -1  # After the race, and before the car.


func _ready() -> void:
	if racer:
		racer.respawned.connect(_stop_backing.unbind(1))


func _physics_process(delta: float) -> void:
	if racer and not racer.race.has_started():
		_set_pedals(0.0, 1.0)
	elif racer and (not human or racer.has_finished()):
		_follow_advice(delta)
	elif human:
		_follow_input(delta)
	if racer:
		_car.boost_acceleration = racer.boost_acceleration
		_car.boost_speed_share = racer.boost_speed_share
		_car.speed_limit = racer.speed_limit


func _follow_input(delta: float) -> void:
	var turn: float = Input.get_axis(&"steer_right", &"steer_left")
	_wheel = move_toward(_wheel, turn, (8.0 if turn * _wheel <= 0.0 else 4.0) * delta)
	_car.curvature = _wheel * _car.tightest()
	var forwards: float = Input.get_action_strength(&"accelerate")
	var backwards: float = Input.get_action_strength(&"brake")
	var crawl: float = 0.01 * _car.vehicle.top_speed
	if _car.speed > crawl:
		_set_pedals(forwards, backwards)
	elif _car.speed < -crawl:
		_set_pedals(-backwards, forwards)
	else:
		_set_pedals(forwards - backwards, 0.0)
	if racer:
		racer.trying = _car.throttle != 0.0


func _follow_advice(delta: float) -> void:
	var vehicle: TrackwrightVehicle = _car.vehicle
	var aim: Vector3 = _car.to_local(racer.aim)
	# The arc that leaves along the car's heading and passes through the aim.
	var arc: float = 2.0 * aim.x / maxf(aim.x * aim.x + aim.z * aim.z, 1e-6)
	if aim.z < 0.0:
		arc = vehicle.lock if aim.x > 0.0 else -vehicle.lock
	var crawl: float = 0.01 * vehicle.top_speed
	var held_up: bool = absf(_car.speed) < crawl and racer.target_speed > 2.0 * crawl
	_blocked = _blocked + delta if held_up and _backing <= 0.0 else 0.0
	_backing = 1.3 * vehicle.seconds if _blocked > vehicle.seconds else _backing - delta
	if _backing > 0.0 and not _has_ground_behind():
		_stop_backing()
	if _backing > 0.0:
		_car.curvature = -signf(arc) * vehicle.lock
		_set_pedals(-1.0, 0.0)
		return
	_car.curvature = clampf(arc, -_car.tightest(), _car.tightest())
	var lag: float = 0.3 * sqrt(vehicle.length / vehicle.grip)  # The advice allows for this.
	var push: float = (racer.target_speed - _car.speed) / lag
	_set_pedals(clampf(push / vehicle.acceleration, 0, 1), clampf(-push / vehicle.braking, 0, 1))


func _stop_backing() -> void:
	_blocked = 0.0
	_backing = 0.0


## As far back as it takes to stop, so that it does not back into a jump's gap or off a bridge.
func _has_ground_behind() -> bool:
	var vehicle: TrackwrightVehicle = _car.vehicle
	var reach: float = 0.6 * vehicle.length + _car.speed ** 2 / vehicle.braking
	var ray: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.create(
		_car.to_global(Vector3(0.0, vehicle.length, -reach)),
		_car.to_global(Vector3(0.0, -0.5 * vehicle.length, -reach)),
		_car.collision_mask
	)
	return not _car.get_world_3d().direct_space_state.intersect_ray(ray).is_empty()


func _set_pedals(throttle: float, braking: float) -> void:
	_car.throttle = throttle
	_car.braking = braking
