class_name TrackwrightDriver
extends RefCounted
## Says where a car should head and how fast. The engine's physics does the rest.

# Distances are in the car's lengths or widths, and times in beats, so that any scale works.
const AIM_BEATS := 0.6
const LAG_BEATS := 0.4  # How long a car takes to answer its pedals.
const CLOSING_BEATS := 4.0  # How soon before reaching a car a driver pulls out.
const LANE_WIDTHS := 1.55  # Between the middles of two cars side by side.
const CLEAR_WIDTHS := 1.25  # Any nearer, and one follows the other.
const BRAKING_SHARE := 0.45
const GIVING_WAY := 0.85  # The share of a better car's speed at which a driver lets it by.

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


## Another car on this road. `edge` is positive if it is quicker than this driver.
class Rival:
	var ahead: float
	var side: float
	var speed: float
	var edge: float
	var spot: TrackwrightSpot


func _init(track: TrackwrightTrack, number: int, skill: float, race_seed: int) -> void:
	_track = track
	car = number
	competence = skill
	_seed = race_seed
	_here = TrackwrightSpot.new(track, 0, 0.0)
	_visits.resize(len(track.derived.forks))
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
	var count: int = len(here.path.points)
	for turnoff: Dictionary in here.path.turnoffs:
		var since := fposmod(here.at - turnoff.at, count)
		if since <= fposmod(turnoff.until - turnoff.at, count):
			_visits[turnoff.fork] = maxi(_visits[turnoff.fork] - 1, 0)
			missed = maxf(missed, since)
	_join(route, posmod(roundi(here.at - missed), count) as float if missed else here.at, missed)


## Gives an `aim` point and a `speed`. Each of `others` is a Dictionary with the `point` and `speed`
## of another car, and an AI car's `competence`. Without that, a driver judges it by its speed.
## `deficit` is the player's lead over this car in metres. Leave it out if there is none.
func update(dt: float, point: Vector3, speed: float, others := [], deficit := -INF) -> Dictionary:
	if not is_finite(dt + point.length() + speed + competence):
		push_error("Driver %d needs numbers: %s." % [car, [dt, point, speed, competence]])
		return {"aim": _here.point, "speed": 0.0}
	_advance(point, deficit)
	speed = maxf(speed, 0.0)
	var target := _here.moved(_length + speed * AIM_BEATS * _beat)
	var rivals: Array[Rival] = []
	for other: Dictionary in others:
		var rival := _sight(other, point, speed)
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
		for fork: Dictionary in _track.derived.forks:
			if fork.route == road:
				taken.append(int(fork.node))
	_road = road


## Decide the forks that are due, and go on from the end of a path.
func _turn(deficit: float) -> void:
	var path := _here.path
	if _turnoff < len(path.turnoffs) and _here.at >= path.turnoffs[_turnoff].at:
		var turnoff: Dictionary = path.turnoffs[_turnoff]
		_turnoff += 1
		if _takes(turnoff.fork, deficit):
			_join(turnoff.route, turnoff.onto, _here.at - turnoff.at)
	elif path.then and _here.at >= len(path.points):
		_join(path.then.route, path.then.onto, _here.at - len(path.points))
	else:
		return
	_turn(deficit)


func _join(route: int, onto: float, beyond: float) -> void:
	_here = TrackwrightSpot.new(_track, route, onto + beyond)
	var turnoffs: Array = _here.path.turnoffs
	_turnoff = turnoffs.filter(func(x: Dictionary) -> bool: return x.at < onto).size()


func _takes(index: int, deficit: float) -> bool:
	var fork: Dictionary = _track.derived.forks[index]
	_visits[index] += 1
	if fork.mode == "chance":
		return TrackwrightChance.draw(_seed, car, fork.node, _visits[index] - 1) < fork.probability
	if fork.mode == "lead":
		return deficit >= fork.lead
	return levers.get(int(fork.node), fork.open)


func _pace(spot: TrackwrightSpot) -> float:
	return sqrt(lerpf(spot.read("novice") ** 2, spot.read("expert") ** 2, clampf(competence, 0, 1)))


## Null for its own car, or one that is out of reach, on another road or on another deck.
func _sight(other: Dictionary, point: Vector3, speed: float) -> Rival:
	var there: Vector3 = other.point
	var away := TrackwrightSector.distance(point, there)
	var reach := speed * _beat + speed ** 2 / (2.0 * _braking)
	var ahead := _here.ahead(there)
	if not away or away > 4.0 * _length + (reach if ahead > 0.0 else 0.0):
		return null
	var spot := _here.moved(ahead)
	for i: int in 3:
		ahead += spot.ahead(there)
		spot = _here.moved(ahead)
	var close := away < 2.0 * _length
	if absf(spot.ahead(there)) > _length or (not close and spot.outside(there) > 2.0 * _width):
		return null
	var deck: float = _track.rules.deck
	var level := close and absf(there.y - point.y) < deck
	if not level and absf(there.y - _track.sectors[spot.sector].height(there)) >= deck:
		return null
	var share: float = other.speed / (_pace(spot) + 1e-6)
	var rival := Rival.new()
	rival.spot = spot
	rival.ahead = ahead - _here.ahead(point)
	rival.side = spot.side(there)
	rival.speed = maxf(other.speed, 0.0)
	var judged := "competence" not in other or share < 0.5
	rival.edge = share - 1.0 if judged else other.competence - competence
	return rival


## As near to the path as the cars alongside and those to be passed allow.
func _choose_lane(
	target: TrackwrightSpot, side: float, speed: float, rivals: Array[Rival]
) -> float:
	var apart := LANE_WIDTHS * _width
	var low := -INF
	var high := INF
	var nudge := 0.0  # Away from the cars that are alongside and too near.
	for rival: Rival in rivals:
		var left := side > rival.side
		if rival.ahead > 1.2 * _length:
			var closing := maxf(speed - rival.speed, 0.0) * CLOSING_BEATS * _beat
			if rival.edge > -0.01 or rival.ahead > 3.0 * _length + closing:
				continue
			var on_left := rival.spot.within(INF) - rival.side
			var on_right := rival.side - rival.spot.within(-INF)
			if (on_left if left else on_right) < CLEAR_WIDTHS * _width:
				left = on_left > on_right
		elif rival.ahead < -1.2 * _length:
			if rival.ahead < -3.0 * _length or absf(side - rival.side) < _width / 2.0:
				continue
		else:
			nudge += (0.5 if left else -0.5) * maxf(apart - absf(side - rival.side), 0.0)
		# Keep clear of it, and leave it a lane where the path sweeps across the road.
		if left:
			low = maxf(low, maxf(rival.side, target.within(-INF)) + apart)
		else:
			high = minf(high, minf(rival.side, target.within(INF)) - apart)
	return side + nudge if low > high else clampf(0.0, low, high)


func _choose_speed(
	target: TrackwrightSpot, point: Vector3, speed: float, rivals: Array[Rival]
) -> float:
	var lag := speed * LAG_BEATS * _beat
	var soon := _here.moved(lag)
	var pace := _pace(soon)
	var bend: float = target.path.curvature[target.index]
	var wanted := pace * sqrt(maxf(1.0 - absf(bend * _lane), 0.25))
	wanted /= 1.0 + _here.outside(point) / (2.0 * _width)
	var least := soon.read("least")
	var clear := CLEAR_WIDTHS * _width
	var narrow := target.within(INF) - target.within(-INF) < clear
	for rival: Rival in rivals:
		# It keeps up the speed for a jump, unless a car blocks the way.
		if rival.ahead > 0.0 and rival.speed < least / 2.0:
			least = 0.0
		if narrow or absf(_here.side(point) - rival.side) < clear:
			if rival.ahead <= 0.0:
				continue
			var gap := rival.ahead - 1.7 * _length - lag / 2.0
			var safe := sqrt(maxf(rival.speed ** 2 + 2.0 * _braking * gap, 0.0))
			# A car must roll to steer round another.
			var creep := 0.3 * _length / _beat if absf(_lane - rival.side) > clear else 0.0
			wanted = minf(wanted, maxf(safe, creep))
		elif rival.edge > 0.01 and absf(rival.ahead) < 2.5 * _length and rival.speed > 0.9 * speed:
			wanted = minf(wanted, maxf(GIVING_WAY * rival.speed, 0.7 * pace))
	return maxf(wanted, least)
