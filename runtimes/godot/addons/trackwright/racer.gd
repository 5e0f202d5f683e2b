class_name TrackwrightRacer
extends Node
## Enters its parent, which is any [Node3D], in a [TrackwrightRace].
##
## It counts the car's laps, respawns it, and tells an AI car where to go. Driving is left to you.

signal lap_completed(lap: int, seconds: float)
signal finished(seconds: float)
signal place_changed(place: int)
## It has gone beyond the run-off.
signal left_track
signal rejoined
## It has saved too much off the road, or missed a checkpoint.
signal cut
## The cause is "cut", "fallen", "flipped", "stuck", or what was given to [method respawn].
signal respawned(cause: String)
signal wrong_way_changed(wrong: bool)
signal marker_touched(marker: TrackwrightMarker)

enum Facing { PLUS_Z, MINUS_Z, PLUS_X }

## A model's seconds are shorter, as [member TrackwrightVehicle.seconds] says.
const FLIPPED_SECONDS: float = 1.5
const STUCK_SECONDS: float = 7.0
const QUEUE_SECONDS: float = 15.0

@export var race: TrackwrightRace
## Its name in your standings.
@export var title: String = ""
## Whether [member aim] and [member target_speed] are worked out. After the finish, they always are.
@export var ai: bool = false
## From 0 for a novice to 1 for an expert.
@export_range(0.0, 1.0) var competence: float = 0.8
## The car's own forward axis. A [VehicleBody3D] drives towards +Z.
@export var facing: Facing = Facing.PLUS_Z
## The height of the car's origin over the road.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var ride_height: float = 0.0
## Whether to respawn a car that has cut, fallen, flipped or got stuck.
@export var auto_respawn: bool = true

var car: Node3D
## Its slot on the grid, from 0.
var number: int
## Its place in the race, from 1.
var place: int
## Has its progress, laps and times. It is null until the race lines up.
var tracker: TrackwrightTracker
var resets: int
## The fork's node id for each branch that its AI took.
var routes: Array[int] = []
## The global point to steer for, and the m/s to drive at.
var aim: Vector3
var target_speed: float
## What a boost now adds to the engine, in m/s², and what it multiplies the top speed by.
var boost_acceleration: float = 0.0
var boost_speed_share: float = 1.0
## Of the road that it is on, in m/s.
var speed_limit: float = INF
## Set this while the player presses a pedal. A player's car that then cannot move is stuck.
var trying: bool = false
## Where it is in the level's space, and how fast it moves there.
var point: Vector3
var velocity: Vector3
## The race's time when it was last put on the road.
var placed_at: float

var _driver: TrackwrightDriver
var _boost: float
var _touching: Array[TrackwrightMarker] = []
## The bodies that it passes through, until it is clear of them after a respawn.
var _ghosts: Array[PhysicsBody3D] = []
var _flipped_for: float
var _stuck_for: float
var _stuck_at: Vector3
var _wrong_way: bool


func _enter_tree() -> void:
	car = get_parent() as Node3D
	if race == null or car == null:
		push_error("%s needs a Node3D as its parent, and a TrackwrightRace." % get_path())
		return
	race.enter(self)


func _exit_tree() -> void:
	if is_instance_valid(race):
		race.withdraw(self)


func has_finished() -> bool:
	return tracker != null and tracker.finish_time < INF


## Puts the car back where it was last on the road, or beyond the gap that it fell into.
func respawn(cause: String = "asked") -> void:
	if tracker == null or not race.has_started():
		return
	if not has_finished():
		resets += 1
	_stand(tracker.reset())
	_pass_through_others()
	respawned.emit(cause)


## For the race to call: stands the car on the grid, with a clean record.
func line_up(slot: int, pose: TrackwrightTrack.Pose) -> void:
	number = slot
	place = slot + 1
	resets = 0
	routes = []
	tracker = TrackwrightTracker.new(race.level.track, slot, race.laps)
	_driver = TrackwrightDriver.new(race.level.track, slot, competence, race.race_seed)
	_stand(tracker.reset(pose))


## For the race to call: catches up with the car.
func track_car(delta: float) -> void:
	var before: Vector3 = point
	var laps: int = tracker.laps
	point = race.level.to_local(car.global_position - car.global_basis.y.normalized() * ride_height)
	velocity = (point - before) / delta
	var events: Array[Dictionary] = tracker.update(race.time, point)
	var limit: Variant = race.level.track.derived.sectors[tracker.sector].speed_limit
	speed_limit = INF if limit == null or tracker.off_track else limit
	_touch_markers(before)
	_leave_ghosts()
	var trouble: String = _trouble(delta)
	for lap: int in range(laps, tracker.laps):
		lap_completed.emit(lap + 1, tracker.lap_times[lap])
	for event: Dictionary in events:
		match event.kind:
			"finish":
				_finish()
			"off_track":
				left_track.emit()
			"rejoin":
				rejoined.emit()
			"cut":
				trouble = "cut"
				cut.emit()
	if trouble and auto_respawn:
		respawn(trouble)
	if _wrong_way != tracker.wrong_way:
		_wrong_way = tracker.wrong_way
		wrong_way_changed.emit(_wrong_way)


## For the race to call: works out [member aim] and [member target_speed].
func advise(delta: float, others: Array[Dictionary], deficit: float) -> void:
	_driver.levers = race.levers
	var advice: Dictionary = _driver.update(delta, point, velocity.length(), others, deficit)
	var target: Vector3 = advice.aim
	aim = race.level.to_global(target)
	target_speed = 0.0 if _is_parking() else advice.speed
	if not has_finished() and routes.size() != _driver.taken.size():
		routes.assign(_driver.taken)


## Beyond the end of a sprint.
func _is_parking() -> bool:
	return has_finished() and not race.level.track.closed


func _finish() -> void:
	if not ai:
		_driver.place(point, tracker.sector)
	if _is_parking():
		_pass_through_others()  # Where the road ends, parked cars would block the line.
	finished.emit(tracker.finish_time)


func _stand(pose: TrackwrightTrack.Pose) -> void:
	var yaw: float = [0.0, PI, -PI / 2.0][facing]
	var stance: Transform3D = TrackwrightLevel.stance(pose.point, pose.forward, pose.up)
	stance = stance.rotated_local(Vector3.UP, yaw).translated_local(Vector3.UP * ride_height)
	race.level.put(car, stance)
	point = pose.point
	velocity = Vector3.ZERO
	aim = race.level.to_global(point + pose.forward)
	target_speed = 0.0
	placed_at = maxf(race.time, 0.0)
	_driver.place(point, pose.sector)
	_set_boost(0.0)
	_flipped_for = 0.0
	_stuck_for = 0.0
	_stuck_at = point


func _trouble(delta: float) -> String:
	var vehicle: TrackwrightVehicle = race.level.vehicle
	var parked: bool = _is_parking()
	var drop: float = tracker.height - point.y
	var in_gap: bool = race.level.track.sectors[tracker.sector].is_jump and not tracker.off_track
	if in_gap and drop > vehicle.length:
		return "fallen"
	if drop > 2.0 * vehicle.length and velocity.y < -sqrt(40.0 * vehicle.length):
		return "fallen"  # It has dropped by two lengths, so this is no hillside.
	var upright: bool = car.global_basis.y.normalized().y > 0.3
	_flipped_for = 0.0 if upright else _flipped_for + delta
	if _flipped_for > FLIPPED_SECONDS * vehicle.seconds:
		return "flipped"
	var lost: bool = ai and (tracker.off_track or tracker.wrong_way)
	if parked or not (ai or trying) or (point.distance_to(_stuck_at) > vehicle.length and not lost):
		_stuck_at = point
		_stuck_for = 0.0
	var queuing: bool = ai and not lost and target_speed < 0.02 * vehicle.top_speed
	_stuck_for += delta / vehicle.seconds / (QUEUE_SECONDS if queuing else STUCK_SECONDS)
	return "stuck" if _stuck_for > 1.0 else ""


func _touch_markers(before: Vector3) -> void:
	if _boost > 0.0:
		var reach: float = race.level.track.derived.boost.reach
		_set_boost(maxf(_boost - before.distance_to(point) / reach, 0.0))
	var earlier: Array[TrackwrightMarker] = _touching
	_touching = race.level.markers_between(before, point)
	for marker: TrackwrightMarker in _touching:
		if marker.kind == "boost" and marker.active:
			_set_boost(1.0)
		if marker.active and marker not in earlier:
			marker_touched.emit(marker)
			marker.touched.emit(self)


func _set_boost(share: float) -> void:
	var full: Dictionary = race.level.track.derived.boost
	_boost = share
	boost_acceleration = share * full.acceleration
	boost_speed_share = 1.0 + share * (full.speed_share - 1.0)


func _pass_through_others() -> void:
	var body: PhysicsBody3D = car as PhysicsBody3D
	for racer: TrackwrightRacer in race.racers:
		var other: PhysicsBody3D = racer.car as PhysicsBody3D
		if body and other and other != body and other not in _ghosts:
			body.add_collision_exception_with(other)
			_ghosts.append(other)


func _leave_ghosts() -> void:
	var vehicle: TrackwrightVehicle = race.level.vehicle
	var parked: bool = _is_parking()
	if _ghosts.is_empty() or parked or race.time - placed_at < 3.0 * vehicle.seconds:
		return
	for index: int in range(_ghosts.size() - 1, -1, -1):
		if not is_instance_valid(_ghosts[index]):
			_ghosts.remove_at(index)
		elif _ghosts[index].global_position.distance_to(car.global_position) > 1.2 * vehicle.length:
			(car as PhysicsBody3D).remove_collision_exception_with(_ghosts[index])
			_ghosts.remove_at(index)
