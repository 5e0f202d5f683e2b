class_name TrackwrightDriver
extends RefCounted
## Says where a car should head and how fast. The engine's physics does the rest.

# Distances are in the car's lengths or widths, and times in beats, so that any scale works.
const AIM_BEATS := 0.6
const LAG_BEATS := 0.4  # How long a car takes to answer its pedals.
const CLOSING_BEATS := 4.0  # How soon before reaching a car a driver pulls out.
const LANE_WIDTHS := 1.4  # Between the middles of two cars side by side.
const BRAKING_SHARE := 0.45
const GIVING_WAY := 0.9  # The share of its speed that a car keeps while it lets another by.

var car: int
var competence: float
## Whether each lever is open, by its fork's node id. The others stand as they were authored.
var levers: Dictionary = {}
## The fork's node id for each branch taken.
var taken: Array[int] = []
var _track: TrackwrightTrack
var _seed: int
var _here: TrackwrightSpot
var _turnoff := 0  # The next one to decide on this path.
var _road := 0  # The route of the sector under the car.
var _lane := 0.0  # Metres to the left of the path.
var _visits: PackedInt32Array
var _length: float
var _width: float
var _braking: float
var _beat: float


## Another car on this road. `pace` is the speed that this driver would have in its place.
class Rival:
	var ahead: float
	var side: float
	var speed: float
	var pace: float
	var spot: TrackwrightSpot


func _init(track: TrackwrightTrack, number: int, skill: float, race_seed: int) -> void:
	_track = track
	car = number
	competence = skill
	_seed = race_seed
	_here = TrackwrightSpot.new(track, 0, 0.0)
	_visits.resize(track.derived.forks.size())
	_length = track.vehicle.length
	_width = track.vehicle.width
	_braking = BRAKING_SHARE * track.vehicle.braking
	_beat = sqrt(_length / track.vehicle.grip)


## Call this on the grid and after each respawn.
func place(point: Vector3, sector: int) -> void:
	var route := _track.sectors[sector].route
	var here := TrackwrightSpot.new(_track, route, _track.derived.sector_points[sector])
	for i: int in 3:
		here = TrackwrightSpot.new(_track, route, here.at + here.steps(point))
	_lane = here.side(point)
	# Between a turnoff and its fork a car can still choose, and gets the draw that it had.
	var missed := 0.0
	var count: int = here.path.points.size()
	for turnoff: Dictionary in here.path.turnoffs:
		var since := fposmod(here.at - turnoff.at, count)
		if since <= fposmod(turnoff.until - turnoff.at, count):
			_visits[turnoff.fork] = maxi(_visits[turnoff.fork] - 1, 0)
			missed = maxf(missed, since)
	_join(route, posmod(roundi(here.at - missed), count) as float if missed else here.at, missed)


## Gives an `aim` point and a `speed`. Each of `others` has the `point` and `speed` of another car.
## `deficit` is the player's lead over this car in metres. Leave it out if there is none.
func update(dt: float, point: Vector3, speed: float, others := [], deficit := -INF) -> Dictionary:
	_advance(point, deficit)
	speed = maxf(speed, 0.0)
	var target := _here.moved(_length + speed * AIM_BEATS * _beat)
	var rivals: Array[Rival] = []
	for other: Variant in others:
		var rival := _sight(other.point, other.speed, point, speed)
		if rival:
			rivals.append(rival)
	var wanted := _choose_lane(target, _here.side(point), speed, rivals)
	_lane = target.within(move_toward(_lane, wanted, dt * _width / _beat))
	return {"aim": target.beside(_lane), "speed": _choose_speed(target, point, speed, rivals)}


func _advance(point: Vector3, deficit: float) -> void:
	var sectors := _track.sectors
	_turn(deficit)
	_here = TrackwrightSpot.new(_track, _here.route, _here.at + maxf(_here.steps(point), 0.0))
	if _here.outside(point) > _width:
		for other: int in sectors[_here.sector].beside:
			if sectors[other].holds(point):
				place(point, other)
				break
	_turn(deficit)
	# A branch has a higher number than the routes that it leaves and joins.
	var road := sectors[_here.sector].route
	if road > _road:
		taken.append(
			int(
				(
					_track
					. derived
					. forks
					. filter(func(x: Dictionary) -> bool: return x.route == road)[0]
					. node
				)
			)
		)
	_road = road


## Decide the forks that are due, and go on from the end of a path.
func _turn(deficit: float) -> void:
	var path := _here.path
	if _turnoff < path.turnoffs.size() and _here.at >= path.turnoffs[_turnoff].at:
		var turnoff: Dictionary = path.turnoffs[_turnoff]
		_turnoff += 1
		if _takes(turnoff.fork, deficit):
			_join(turnoff.route, turnoff.onto, _here.at - turnoff.at)
	elif path.then and _here.at >= path.points.size():
		_join(path.then.route, path.then.onto, _here.at - path.points.size())
	else:
		return
	_turn(deficit)


func _join(route: int, onto: float, beyond: float) -> void:
	_here = TrackwrightSpot.new(_track, route, onto + beyond)
	_turnoff = _here.path.turnoffs.filter(func(x: Dictionary) -> bool: return x.at < onto).size()


func _takes(index: int, deficit: float) -> bool:
	var fork: Dictionary = _track.derived.forks[index]
	_visits[index] += 1
	if fork.mode == "chance":
		return TrackwrightChance.draw(_seed, car, fork.node, _visits[index] - 1) < fork.probability
	if fork.mode == "lead":
		return deficit >= fork.lead
	return levers.get(int(fork.node), fork.open)


func _pace(spot: TrackwrightSpot) -> float:
	return sqrt(lerpf(spot.read("novice") ** 2, spot.read("expert") ** 2, competence))


## Null for a car that is out of reach, on another road or on another deck.
func _sight(other: Vector3, its_speed: float, point: Vector3, speed: float) -> Rival:
	var distance := TrackwrightSector.distance(point, other)
	var reach := speed * _beat + speed ** 2 / (2.0 * _braking)
	var ahead := _here.ahead(other)
	if distance > 4.0 * _length + (reach if ahead > 0.0 else 0.0):
		return null
	var spot := _here.moved(ahead)
	for i: int in 3:
		ahead += spot.ahead(other)
		spot = _here.moved(ahead)
	if absf(other.y - spot.point.y) > _track.rules.deck + absf(spot.side(other)) * 0.5:
		return null
	if (
		absf(spot.ahead(other)) > _length
		or (spot.outside(other) > _width and distance > 2.0 * _length)
	):
		return null
	var rival := Rival.new()
	rival.ahead = ahead - _here.ahead(point)
	rival.side = spot.side(other)
	rival.speed = maxf(its_speed, 0.0)
	rival.pace = _pace(spot)
	rival.spot = spot
	return rival


## As near to the path as the cars alongside and those to be passed allow.
func _choose_lane(
	target: TrackwrightSpot, side: float, speed: float, rivals: Array[Rival]
) -> float:
	var apart := LANE_WIDTHS * _width
	var low := -INF
	var high := INF
	for rival: Rival in rivals:
		var closing := maxf(speed - rival.speed, 0.0) * CLOSING_BEATS * _beat
		var left := side > rival.side
		if rival.ahead > 1.2 * _length:
			if rival.speed > 0.98 * rival.pace or rival.ahead > 3.0 * _length + closing:
				continue
			var wanted := rival.side + (apart if left else -apart)
			if absf(rival.spot.within(wanted) - wanted) > 0.2 * _width:
				left = not left
		elif rival.ahead < -1.2 * _length:
			if rival.ahead < -2.0 * _length or absf(side - rival.side) < _width / 2.0:
				continue
		if left:
			low = maxf(low, maxf(rival.side, target.within(-INF)) + apart)
		else:
			high = minf(high, minf(rival.side, target.within(INF)) - apart)
	return side if low > high else clampf(0.0, low, high)


func _choose_speed(
	target: TrackwrightSpot, point: Vector3, speed: float, rivals: Array[Rival]
) -> float:
	var side := _here.side(point)
	var soon := _here.moved(speed * LAG_BEATS * _beat)
	var own := _pace(soon)
	var wanted := own * sqrt(maxf(1.0 - absf(target.path.curvature[target.index] * _lane), 0.25))
	wanted /= 1.0 + _here.outside(point) / (2.0 * _width)
	var narrow := target.within(INF) - target.within(-INF) < 1.2 * _width
	var least := soon.read("least")
	for rival: Rival in rivals:
		var in_line := absf(side - rival.side) < 1.15 * _width
		if rival.ahead > 0.0 and rival.speed < least / 2.0:
			least = 0.0
		if rival.ahead > 0.0 and (in_line or narrow):
			var gap := rival.ahead - 1.7 * _length - speed * LAG_BEATS * _beat / 2.0
			var safe := sqrt(maxf(rival.speed ** 2 + 2.0 * _braking * gap, 0.0))
			var clear := absf(_lane - rival.side) > 1.15 * _width and not narrow
			wanted = minf(wanted, maxf(safe, 0.3 * _length / _beat if clear else 0.0))
		elif not in_line and absf(rival.ahead) < 2.0 * _length and rival.speed > 1.01 * rival.pace:
			wanted = minf(wanted, maxf(own * GIVING_WAY, soon.read("novice")))
	return maxf(wanted, least)
