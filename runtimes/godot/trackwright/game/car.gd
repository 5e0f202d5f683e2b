extends VehicleBody3D
## A car with the size and the limits of the level's vehicle. It faces +Z.
##
## Its origin is its centre of mass and lies on the road, so no bend can roll it over.

const CarModel := preload("car_model.gd")

## The hardest that it is steered, as a share of the vehicle's grip.
const CORNERING: float = 1.25
## What the tyres hold, in the same way. They have more, for where a crest or a twist unloads them,
## and most at the rear, so that the car does not spin. Lower them for a car that slides.
const FRONT_GRIP: float = 2.0
const REAR_GRIP: float = 2.6
## In car weights. It keeps a fast car on the road, and ends when the wheels leave it.
const DOWNFORCE: float = 0.6
const DAMPING: float = 0.7
const REVERSE_SHARE: float = 0.15
## No slope takes more than this share of the engine or of the brakes.
const SLOPE_SHARE: float = 0.75
## The physics layer of every car, the town's too, as a mask. Keep it out of the collision mask.
const CARS: int = 2

var vehicle: TrackwrightVehicle
var colour: Color = Color.RED

## From -1, which drives backwards, to 1.
var throttle: float = 0.0
## From 0 to 1.
var braking: float = 0.0
## The bend to drive, in 1/m, positive to the left.
var curvature: float = 0.0
## What a boost adds to the engine, in m/s², and what it multiplies the top speed by.
var boost_acceleration: float = 0.0
var boost_speed_share: float = 1.0
var speed_limit: float = INF

## In m/s, and negative in reverse.
var speed: float:
	get:
		return linear_velocity.dot(global_basis.z)

var _wheels: Array[VehicleWheel3D] = []
var _model: CarModel
## The shares of its grip and its top speed that the ground under its wheels leaves it.
var _going: Vector2 = Vector2.ONE
## The seconds for which its last touch of a wall still counts.
var _scraping: float = 0.0
## Its up, when it last ran free with all its wheels on the ground.
var _ground_up: Vector3 = Vector3.UP
var _gravity: float = ProjectSettings.get_setting("physics/3d/default_gravity")


func _ready() -> void:
	mass = 1000.0
	center_of_mass_mode = CENTER_OF_MASS_MODE_CUSTOM
	var pitching: float = 0.35 * mass * vehicle.wheelbase ** 2
	var rolling: float = 0.35 * mass * vehicle.width ** 2
	inertia = Vector3(pitching, pitching + 0.5 * rolling, rolling)
	linear_damp_mode = DAMP_MODE_REPLACE
	can_sleep = false
	# Wheels stand on all that the node's mask holds, even a car that this one is passing through
	# after a respawn. So only the body is told of the cars.
	collision_layer = CARS
	PhysicsServer3D.body_set_collision_mask(get_rid(), collision_mask | CARS)
	max_contacts_reported = 4
	physics_material_override = PhysicsMaterial.new()
	physics_material_override.friction = 0.0  # It slides along walls and other cars.
	_model = CarModel.new(vehicle, colour)
	add_child(_model)
	_add_shape()
	for hub: Vector3 in _model.hubs():
		_add_wheel(hub)


func _physics_process(delta: float) -> void:
	steering = atan(clampf(curvature, -vehicle.lock, vehicle.lock) * vehicle.wheelbase)
	_model.show_motion(delta, speed * angular_velocity.y, braking > 0.3, boost_acceleration > 0.0)
	var going: Vector2 = Vector2.ZERO
	var touching: int = 0
	for wheel: VehicleWheel3D in _wheels:
		if wheel.is_in_contact():
			going += TrackwrightLevel.going_on(wheel.get_contact_body())
			touching += 1
	if touching == 0:
		_keep_level(delta)
		return
	if touching == _wheels.size() and _scraping <= 0.0:
		_ground_up = global_basis.y
	_going = going / touching
	var pace: float = minf(absf(speed) / (0.25 * vehicle.top_speed), 1.0)
	apply_central_force(-global_basis.y * mass * _gravity * DOWNFORCE * pace)
	for wheel: VehicleWheel3D in _wheels:
		var share: float = FRONT_GRIP if wheel.use_as_steering else REAR_GRIP
		wheel.wheel_friction_slip = share * _going.x * vehicle.grip / _gravity
	_work_pedals(delta)


## A wall would lift the car and throw it over, so against one it may only slide and turn.
func _integrate_forces(state: PhysicsDirectBodyState3D) -> void:
	for side: float in [-0.5, 0.5]:
		_stop_at_wall(
			state, Vector3(side * vehicle.width, 0.4 * vehicle.width, vehicle.length / 2.0)
		)
	_scraping -= state.step
	for index: int in state.get_contact_count():
		var surface: String = TrackwrightLevel.surface_of(state.get_contact_collider_object(index))
		if surface == "wall" and state.get_contact_local_normal(index).dot(_ground_up) < 0.85:
			_scraping = 0.25 * vehicle.seconds
	if _scraping > 0.0:
		state.linear_velocity -= _ground_up * maxf(state.linear_velocity.dot(_ground_up), 0.0)
		var righting: Vector3 = state.transform.basis.y.cross(_ground_up) * 10.0 / vehicle.seconds
		state.angular_velocity = state.angular_velocity.project(_ground_up) + righting


## The tightest bend that the tyres can hold at this speed, with the help of a bank.
func tightest() -> float:
	var bank: float = absf(global_basis.x.y) / maxf(global_basis.y.y, 0.1)
	var grip: float = CORNERING * _going.x * vehicle.grip
	var most: float = (grip + _gravity * bank) / maxf(1.0 - grip * bank / _gravity, 0.1)
	return minf(vehicle.lock, most / maxf(speed * speed, 0.001))


## In one step, a fast car's corner would sink so far into a thin wall as to come out beyond it.
func _stop_at_wall(state: PhysicsDirectBodyState3D, corner: Vector3) -> void:
	var from: Vector3 = state.transform * corner
	var move: Vector3 = state.linear_velocity * state.step
	var sinking: float = 0.06 * vehicle.width
	if move.length() < sinking:
		return
	var inside: Vector3 = state.transform * Vector3(0.0, corner.y, 0.5 * corner.z)
	var ray: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.create(
		inside, from + move, collision_mask, [get_rid()]
	)
	var hit: Dictionary = state.get_space_state().intersect_ray(ray)
	var wall: Object = hit.get("collider")
	if TrackwrightLevel.surface_of(wall) != "wall":
		return
	var normal: Vector3 = hit.normal
	if absf(normal.dot(_ground_up)) < 0.85:
		var point: Vector3 = hit.position
		normal = normal.slide(_ground_up).normalized()
		var room: float = maxf((from - point).dot(normal) + sinking, 0.0)
		state.linear_velocity += normal * maxf(-move.dot(normal) - room, 0.0) / state.step


func _work_pedals(delta: float) -> void:
	var top: float = vehicle.top_speed * _going.y * boost_speed_share
	if throttle < 0.0:
		top = REVERSE_SHARE * vehicle.top_speed
	var spare: float = (minf(top, speed_limit) - absf(speed)) / (6.0 * delta)
	var engine: float = minf(vehicle.acceleration, _going.x * vehicle.grip)
	var brakes: float = minf(vehicle.braking, _going.x * vehicle.grip)
	var uphill: float = _gravity * global_basis.z.y
	var push: float = minf(absf(throttle) * engine, maxf(spare + uphill, 0.0)) * signf(throttle)
	var drag: float = maxf(braking * brakes, minf(-spare, brakes))
	if drag > 0.0:
		push = 0.0  # A wheel that is driven does not brake.
		drag += maxf(-uphill * signf(speed) - SLOPE_SHARE * brakes, 0.0)
	elif throttle > 0.0:
		var boost: float = clampf(spare - push, 0.0, throttle * boost_acceleration)
		var winch: float = maxf(uphill - SLOPE_SHARE * engine, 0.0)
		apply_central_force(global_basis.z * mass * (boost + winch))
	elif throttle == 0.0:
		drag = 0.1 * brakes
	engine_force = push * mass / _wheels.size()
	brake = drag * mass * delta / _wheels.size()


## In the air, so that it lands on its wheels.
func _keep_level(delta: float) -> void:
	if global_basis.y.y > 0.3:
		var wanted: Vector3 = global_basis.y.cross(Vector3.UP) * 2.0 / vehicle.seconds
		angular_velocity = angular_velocity.lerp(wanted, 8.0 * delta / vehicle.seconds)


func _add_shape() -> void:
	var box: BoxShape3D = BoxShape3D.new()
	box.size = Vector3(vehicle.width, 0.42 * vehicle.width, vehicle.length)
	box.margin = 0.02 * vehicle.width
	var shape: CollisionShape3D = CollisionShape3D.new()
	shape.shape = box
	shape.position.y = 0.2 * vehicle.width + box.size.y / 2.0
	add_child(shape)


func _add_wheel(hub: Vector3) -> void:
	var radius: float = hub.y
	var rest: float = 0.16 * vehicle.width
	var sag: float = 0.25 * rest
	var frequency: float = sqrt(_gravity / sag)
	var wheel: VehicleWheel3D = VehicleWheel3D.new()
	wheel.position = hub + Vector3.UP * (rest - sag)
	wheel.use_as_traction = true
	wheel.use_as_steering = hub.z > 0.0
	wheel.wheel_radius = radius
	wheel.wheel_rest_length = rest
	wheel.wheel_roll_influence = 0.0
	wheel.suspension_travel = 2.0 * rest
	# Godot measures a spring's compression too short, by this much.
	var shortfall: float = (rest + radius) / (rest + 2.0 * radius)
	wheel.suspension_stiffness = frequency * frequency / 4.0 / shortfall
	wheel.suspension_max_force = 20.0 * mass * _gravity
	wheel.damping_compression = DAMPING * frequency / 2.0
	wheel.damping_relaxation = DAMPING * frequency / 2.0
	wheel.add_child(_model.make_wheel())
	add_child(wheel)
	_wheels.append(wheel)
