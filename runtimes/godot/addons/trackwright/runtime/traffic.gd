class_name TrackwrightTraffic
extends RefCounted
## A town's cars. They follow lanes, stop for lights and signs, and take junctions in order.

# Metres and seconds. The export's `room`, `speeds` and `conflicts` are for this car.
const HALF_CAR: float = 2.25
const SPACING: float = 6.5  # From centre to centre in a standing queue.
const STOP_SHORT: float = 2.75  # From a waiting car's centre to the line.
const CLEAR: float = 2.5  # How far along its next lane a car has left the junction.
const ACCELERATION: float = 2.6
const BRAKING: float = 4.5
const HEADWAY: float = 1.0
const BERTH: float = 2.6  # An obstacle this near to a car's path is in its way.

## Why the level cannot be used, or "".
var error: String = ""
var cars: Array[TownCar] = []
var time: float = 0.0

var _seed: int
var _ways: Array[Way] = []  # The turns, and then the lanes.
var _lights: Dictionary = {}
var _entrances: Array[int] = []
var _waiting: Array[TownCar] = []  # Those that have asked to enter a junction, in order of arrival.


## A lane, or a turn from one lane to the next. Other ways go by their indices.
class Way:
	var points: PackedVector3Array
	var stations: PackedFloat64Array
	var speeds: PackedFloat64Array
	var length: float
	var room: int
	var next: Array[int] = []
	var conflicts: PackedInt32Array
	var claims: Array[Claim] = []  # Of the cars on it or let onto it, the foremost first.
	var control: String = ""
	var light: String = ""

	func _init(line: Dictionary) -> void:
		for point: Array in line.points:
			points.append(Vector3(point[0], point[1], point[2]))
		stations = line.stations
		speeds = line.speeds
		length = stations[-1]
		room = line.get("room", 0)

	func point_after(at: float) -> int:
		return clampi(stations.bsearch(at, false), 1, stations.size() - 1)

	func point_on(at: float) -> Vector3:
		var i: int = point_after(at)
		var span: float = maxf(stations[i] - stations[i - 1], 0.001)
		return points[i - 1].lerp(points[i], (at - stations[i - 1]) / span)


## A way in a car's route. It begins where the car's odometer reads `start`.
class Claim:
	var way: int
	var car: int
	var start: float


class TownCar:
	var index: int
	var point: Vector3
	var forward: Vector3
	var speed: float = 0.0
	## It has left by a portal. Hide it until it comes back.
	var away: bool = false
	## An obstacle is in its way.
	var held: bool = false
	var odometer: float = 0.0
	var junctions: int = 0
	## A lane, and then a turn and a lane for each junction that it has been let through.
	var route: Array[Claim] = []


## There are fewer cars than `count` if no more fit. None starts near an obstacle.
func _init(
	level: Dictionary, count: int, town_seed: int = 0, obstacles: PackedVector3Array = []
) -> void:
	_seed = town_seed
	var authored: Dictionary = level.get("roads", {})
	var roads: Dictionary = authored.get("derived", {})
	if not roads.has("conflicts") or level.get("axes") not in ["godot", "gltf"]:
		error = "The level has no data for traffic on Godot's axes: export it for a game."
		return
	var lanes: Dictionary = {}
	var places: Array[Array] = []
	for turn: Dictionary in roads.turns:
		_ways.append(Way.new(turn))
	for lane: Dictionary in roads.lanes:
		lanes[lane.name] = _ways.size()
		_ways.append(Way.new(lane))
		if lane.entrance:
			_entrances.append(lanes[lane.name])
		for at: float in lane.starts:
			if not _is_near(_ways[-1].point_on(at), obstacles, SPACING):
				places.append([lanes[lane.name], at])
	for i: int in len(roads.turns):
		if roads.turns[i].circulates:
			_ways[lanes[roads.turns[i].from]].next.append(i)
		_ways[i].next.append(lanes[roads.turns[i].to])
		_ways[i].conflicts = roads.conflicts[i]
	for line: Dictionary in roads.stop_lines:
		for name: String in line.lanes:
			_ways[lanes[name]].control = line.control
			_ways[lanes[name]].light = line.light if line.light else ""
	for light: Dictionary in roads.lights:
		_lights[light.name] = light
	for i: int in places.size():
		if TrackwrightChance.draw(_seed, i, 0, 0) * (places.size() - i) < count - cars.size():
			cars.append(TownCar.new())
			cars[-1].index = cars.size() - 1
			_claim(cars[-1], places[i][0], -places[i][1])
			_pose(cars[-1])


## "green", "yellow" or "red", now or so many seconds from now.
func colour(name: String, later: float = 0.0) -> String:
	var light: Dictionary = _lights[name]
	for phase: Dictionary in light.phases:
		if fmod(time + later, light.cycle) < phase.end:
			return phase.colour
	return "red"


## Drive for `dt` seconds, which is at most 0.5. Obstacles are the points of cars to stop for.
func step(dt: float, obstacles: PackedVector3Array = []) -> void:
	if dt <= 0.0:
		return
	time += dt
	var wanted: Dictionary = {}
	_waiting = _waiting.filter(func(car: TownCar) -> bool: return not _admit(car, wanted))
	for car: TownCar in cars:
		if car.away:
			_come_back(car, obstacles)
		else:
			_drive(car, dt, obstacles)


## Let a car through its junction, unless an earlier one has or wants a conflicting turn.
func _admit(car: TownCar, wanted: Dictionary) -> bool:
	var lane: Way = _ways[car.route[-1].way]
	var end: float = car.route[-1].start + lane.length
	var arrival: float = (end - HALF_CAR - car.odometer) / maxf(car.speed, 1.0)
	if lane.light and (colour(lane.light) != "green" or colour(lane.light, arrival) == "red"):
		return false
	var open: Array[int] = lane.next.filter(
		func(i: int) -> bool: return _has_room(_ways[i].next[0])
	)
	if open.is_empty():
		return false
	var turn: int = open[int(
		TrackwrightChance.draw(_seed, car.index, car.junctions, 1) * open.size()
	)]
	wanted[turn] = true
	for other: int in _ways[turn].conflicts:
		if _ways[other].claims or wanted.has(other):
			return false
	_claim(car, turn, end)
	_claim(car, _ways[turn].next[0], end + _ways[turn].length)
	car.junctions += 1
	return true


func _drive(car: TownCar, dt: float, obstacles: PackedVector3Array) -> void:
	var sight: float = car.speed * (car.speed / (2.0 * BRAKING) + HEADWAY) + 1.0
	var careful: float = _avoiding(car, sight, dt, obstacles)
	car.held = careful < INF
	car.speed = minf(car.speed + ACCELERATION * dt, careful)
	for each: Claim in car.route:
		car.speed = minf(car.speed, _allowed(each, dt))
	car.odometer += car.speed * dt
	while car.route.size() > 2 and car.odometer >= car.route[2].start + CLEAR:
		_release(car, 2)
	_pose(car)
	var lane: Way = _ways[car.route[-1].way]
	var gap: float = car.route[-1].start + lane.length - STOP_SHORT - car.odometer
	var arrived: bool = (gap < 0.1 and car.speed < 0.1) if lane.control == "stop" else gap < sight
	if lane.next.is_empty():
		car.away = gap + STOP_SHORT <= 0.0
		if car.away:
			_release(car, car.route.size())
	elif arrived and car not in _waiting and _staying(lane)[0].car == car.index:
		_waiting.append(car)


## The speed that one way of a car's route allows: its bends, the car ahead and its line.
func _allowed(own: Claim, dt: float) -> float:
	var way: Way = _ways[own.way]
	var at: float = cars[own.car].odometer - own.start
	var speed: float = _safe_speed(-at, way.speeds[0], 0.0) if at < 0.0 else INF
	if at >= 0.0 and at < way.length:
		var i: int = way.point_after(at)
		speed = _safe_speed(way.stations[i] - at, way.speeds[i], 0.0)
		speed = minf(speed, maxf(way.speeds[i - 1], way.speeds[i]))
	if way.claims[0] != own:
		var ahead: Claim = way.claims[way.claims.find(own) - 1]
		var gap: float = cars[ahead.car].odometer - ahead.start - at - SPACING
		speed = minf(speed, _safe_speed(gap, cars[ahead.car].speed, HEADWAY))
	var ends: bool = own == cars[own.car].route[-1] and not way.next.is_empty()
	if ends or (way.light and at + HALF_CAR <= way.length and colour(way.light) == "red"):
		speed = minf(speed, _safe_speed(way.length - STOP_SHORT - at, 0.0, dt))
	return speed


func _come_back(car: TownCar, obstacles: PackedVector3Array) -> void:
	var chance: float = TrackwrightChance.draw(_seed, car.index, car.junctions, 2)
	var entrance: int = _entrances[int(chance * _entrances.size())]
	var lane: Way = _ways[entrance]
	car.junctions += 1
	for other: Claim in lane.claims:
		if cars[other.car].odometer - other.start < 2.0 * SPACING:
			return
	if _has_room(entrance) and not _is_near(lane.points[0], obstacles, SPACING):
		_claim(car, entrance, car.odometer)
		car.speed = minf(lane.speeds[0], _safe_speed(lane.length - STOP_SHORT, 0.0, HEADWAY))
		car.away = false
		_pose(car)


## The speed from which a car can still slow to `speed` within `gap`, after `reaction` seconds.
static func _safe_speed(gap: float, speed: float, reaction: float) -> float:
	var lag: float = BRAKING * reaction
	return sqrt(lag * lag + speed * speed + 2.0 * BRAKING * maxf(gap, 0.0)) - lag


## The speed that the nearest obstacle on the car's path allows.
func _avoiding(car: TownCar, sight: float, dt: float, obstacles: PackedVector3Array) -> float:
	if _is_near(car.point, obstacles, sight + SPACING + BERTH):
		for metres: int in ceili(sight + SPACING - BERTH):
			if _is_near(_point_ahead(car, BERTH + metres), obstacles, BERTH):
				return _safe_speed(metres + 2.0 * BERTH - SPACING - 1.0, 0.0, HEADWAY + dt)
	return INF


static func _is_near(point: Vector3, others: PackedVector3Array, reach: float) -> bool:
	for other: Vector3 in others:
		if point.distance_to(other) < reach:
			return true
	return false


func _claim(car: TownCar, way: int, start: float) -> void:
	var made: Claim = Claim.new()
	made.way = way
	made.car = car.index
	made.start = start
	car.route.append(made)
	_ways[way].claims.append(made)


func _release(car: TownCar, count: int) -> void:
	for each: Claim in car.route.slice(0, count):
		_ways[each.way].claims.erase(each)
		car.route.erase(each)


## The claims on a lane of the cars that have not yet been let off it.
func _staying(lane: Way) -> Array[Claim]:
	return lane.claims.filter(func(each: Claim) -> bool: return each == cars[each.car].route[-1])


## A queue behind an obstacle could reach back into the junction, so nobody joins one.
func _has_room(lane: int) -> bool:
	var queue: Array[Claim] = _staying(_ways[lane])
	var held: bool = queue.any(func(each: Claim) -> bool: return cars[each.car].held)
	return queue.size() < _ways[lane].room and not held


func _point_ahead(car: TownCar, ahead: float) -> Vector3:
	var at: float = car.odometer + ahead
	var i: int = 0
	while i + 1 < car.route.size() and at >= car.route[i + 1].start:
		i += 1
	return _ways[car.route[i].way].point_on(at - car.route[i].start)


func _pose(car: TownCar) -> void:
	car.point = _point_ahead(car, 0.0)
	car.forward = _point_ahead(car, -1.0).direction_to(_point_ahead(car, 1.0))
