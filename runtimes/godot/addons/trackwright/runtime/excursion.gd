class_name TrackwrightExcursion
extends RefCounted
## One spell beyond the run-off: where the car may come back, and what is a cut.

const Sector := preload("sector.gd")
const Place := TrackwrightTrack.Place  # gdlint: ignore=constant-name

var cut: bool
var driven: float
var tolerance: float
var _track: TrackwrightTrack
var _history: History
var _left: Place
var _width: float
## What earlier cuts have left of the tolerance.
var _allowance: float
## How far above the road it left, because a car's origin may be at any height.
var _above: float
## The progress at its next checkpoint, and at the next that the artist marked.
var _due: float
var _due_marked: float = INF
var _ways: TrackwrightShortestWays
var _measured: Place
var _way: float


## What the cut rules remember of a car, from one spell off the track to the next.
class History:
	var furthest: float = -INF
	var saved: float
	var saved_at: float
	var slack: float

	## Going up a failure path gains progress, so it is road only as far as the car has been.
	func is_road(place: Place) -> bool:
		return not place.sector.loses or place.progress <= furthest + slack


func _init(track: TrackwrightTrack, history: History, left: Place) -> void:
	_track = track
	_history = history
	_left = left
	_width = lerpf(left.sector.widths[0], left.sector.widths[1], left.u)
	tolerance = _width if track.rules.tolerance == null else track.rules.tolerance
	var repaid := tolerance * maxf(history.furthest - history.saved_at, 0.0)
	history.saved = maxf(history.saved - repaid / track.rules.refill, 0.0)
	history.saved_at = history.furthest
	_allowance = maxf(tolerance - history.saved, 0.0)
	_above = left.point.y - left.sector.height(left.point)
	_ways = TrackwrightShortestWays.new(track, left)
	_due = _next_at(0.0)
	for checkpoint: Dictionary in track.derived.checkpoints:
		_due = minf(_due, _next_at(checkpoint.station))
		if checkpoint.node != null:
			_due_marked = minf(_due_marked, _next_at(checkpoint.station))


## What a short move would bring about: nothing, or the `kind` of an event.
## The car goes on from `place`, having `saved` so many metres.
func judge(from: Vector3, p: Vector3) -> Dictionary:
	var places: Array[Place] = []
	for sector: Sector in _track.on_deck(_track.around(p), p):
		var place := _place(sector, p)
		if _history.is_road(place):
			places.append(place)
	places.sort_custom(func(a: Place, b: Place) -> bool: return absf(_gain(a)) < absf(_gain(b)))
	for place: Place in places:
		var saved := _saving(place, from)
		if saved < INF:
			return {kind = "rejoin", place = place, saved = saved}
	for place: Place in places:
		# Another stretch's run-off, or the ground beneath its bridge, is not yet a return to it.
		if cut or not place.sector.holds(p) or _is_under(place) or _is_over(place):
			continue
		var move := Vector3(p.x - from.x, 0.0, p.z - from.z)
		var along := _track.pose(place).forward.dot(move) > move.length() / 2.0
		# The way to a checkpoint may lead across any road, and a drift over an earlier leg is free.
		if _gain(place) > 0.0:
			return {kind = "cut"} if along or not _track.by_checkpoints else {}
		return {kind = "rejoin", place = place} if along else {}
	return {}


## The progress at which the car next passes a station.
func _next_at(station: float) -> float:
	if not _track.closed:
		return station if station > _history.furthest else INF
	var at := floorf(_history.furthest / _track.length) * _track.length + station
	return at if at > _history.furthest else at + _track.length


func _place(sector: Sector, p: Vector3) -> Place:
	if _track.by_checkpoints:
		var ahead := _track.place(sector, p, _due - _track.length / 2.0)
		if _gain(ahead) >= 0.0 and _history.is_road(ahead):
			return ahead
	return _track.place(sector, p, _left.progress)


func _gain(place: Place) -> float:
	return place.progress - _left.progress


func _is_under(place: Place) -> bool:
	return place.point.y - place.sector.height(place.point) < minf(_above, 0.0) - _track.rules.deck


func _is_over(place: Place) -> bool:
	var ceiling: float = maxf(_above, 0.0) + _track.rules.deck
	return _track.by_checkpoints and place.point.y - place.sector.height(place.point) > ceiling


## The metres that coming back there saves, or INF if the car may not.
func _saving(place: Place, from: Vector3) -> float:
	var gain := _gain(place)
	if _track.by_checkpoints:
		if place.progress >= _due_marked or _is_under(place):
			return INF
		if gain >= 0.0 and place.progress < _due and not _is_over(place):
			return 0.0
	if not cut:
		return _within_allowance(place, driven + Sector.distance(from, place.point))
	if -maxf(tolerance, _width) <= gain and gain <= _allowance:
		return maxf(gain - driven - Sector.distance(from, place.point), 0.0)
	# A car that only drifted over another leg comes back to its own from the side.
	if _track.follow(place.sector, from):
		return INF
	return _within_allowance(place, Sector.distance(_left.point, place.point))


func _within_allowance(place: Place, metres: float) -> float:
	var gain := _gain(place)
	if gain <= metres:
		return INF if gain < -tolerance - metres else 0.0
	if minf(gain, _least_way(place)) > metres + _allowance:
		return INF
	_measured = place
	_way = _ways.length_to(place)
	var saved := maxf(minf(gain, _way) - metres, 0.0)
	return saved if saved <= _allowance else INF


## A quick bound from the way that was last measured, which changes only as its end moves.
func _least_way(place: Place) -> float:
	if not _measured or _measured.sector.route != place.sector.route:
		return 0.0
	var moved := Sector.distance(_measured.point, place.point)
	return _way - moved - absf(_measured.progress - place.progress)
