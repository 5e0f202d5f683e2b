class_name TrackwrightTracker
extends RefCounted
## Follows one car round a track. Give `update` its position every frame.

const Sector := preload("sector.gd")
const Place := TrackwrightTrack.Place  # gdlint: ignore=constant-name
const Pose := TrackwrightTrack.Pose  # gdlint: ignore=constant-name
const STRIDES_PER_WIDTH: float = 20.0
const MOST_STRIDES: int = 10000
## In one stride, so that a path along a boundary cannot hold an update up.
const MOST_CHANGES: int = 4
const HALVINGS: int = 12

var track: TrackwrightTrack
var car: int
var goal: int
## Metres since the start line, over all laps. It holds while the car is off track.
var progress: float
## The first runs from the first update. A finished sprint is one lap.
var lap_times: Array[float]
var finish_time: float = INF
var wrong_way: bool
var laps: int:
	get:
		return lap_times.size()
var sector: int:
	get:
		return _place.sector.index
## Of the road where the car was last tracked. A car that is far below it has fallen.
var height: float:
	get:
		return _place.sector.height(_place.point)
var off_track: bool:
	get:
		return _excursion != null
var _place: Place
var _point: Vector3
var _time: float = -INF
var _lap_start: float
## Whether it has ever been on the track.
var _placed: bool
## Metres driven against the road.
var _reversed: float
var _excursion: TrackwrightExcursion
var _events: Array[Dictionary]
var _stride: float
var _history := TrackwrightExcursion.History.new()


## `slot` is the car's on the grid. A circuit finishes after `race_laps`, or never if that is 0.
func _init(raced: TrackwrightTrack, slot: int = 0, race_laps: int = 0) -> void:
	track = raced
	car = slot
	goal = race_laps
	_stride = track.rules.width / STRIDES_PER_WIDTH
	_history.slack = _stride
	_place = track.place(track.sectors[0], track.sectors[0].corners[0], 0.0)


## The leader first: finishers by their time, the rest by progress, and ties by grid slot.
static func standings(trackers: Array) -> Array[TrackwrightTracker]:
	var rank := func(x: TrackwrightTracker) -> Array:
		return [x.finish_time, -x.progress if x.finish_time == INF else 0.0, x.car]
	var ranked: Array[TrackwrightTracker] = []
	ranked.assign(trackers.duplicate())
	ranked.sort_custom(func(a: Object, b: Object) -> bool: return rank.call(a) < rank.call(b))
	return ranked


## Move the car in a straight line, and give the `kind` and `time` of each event on the way.
## A 2D game gives NAN for the height.
func update(time: float, to: Vector3) -> Array[Dictionary]:
	if not is_finite(time + to.x + to.z) or is_inf(to.y) or time < _time:
		push_error("Car %d cannot be at %s at %s s, after %s." % [car, to, time, _time])
		return []
	if _time == -INF:
		_start(time, to)
	var since := _time
	var from := _point
	var strides := minf(ceilf(Sector.distance(from, to) / _stride), MOST_STRIDES)
	for i: int in range(1, int(strides)):
		_stride_to(lerpf(since, time, i / strides), from.lerp(to, i / strides))
	_stride_to(time, to)
	var events := _events
	_events = []
	return events


## Put the car at a pose such as a grid slot, or else at its respawn. Move your car there too.
func reset(pose: Pose = respawn()) -> Pose:
	var place := track.place(track.sectors[pose.sector], pose.point, pose.progress)
	# Checkpoints ahead of it are due again, but a failure path behind it is still road.
	if not place.sector.loses or place.progress > _history.furthest:
		_history.furthest = place.progress
	_point = pose.point
	_reversed = 0.0
	wrong_way = false
	_enter(place)
	if _time > -INF:
		_count_laps(_time)
	return pose


## The middle of the road where the car was last tracked, or just beyond the gap of a jump.
func respawn() -> Pose:
	var at := _place.sector
	var u := _place.u
	while at.is_jump and at.after and at.after[0] != sector:
		at = track.next(at, true)
		u = minf(track.vehicle.length / at.length, 0.5)
	var point := at.centre(u)
	point.y = at.height(point)
	return track.pose(track.place(at, point, _place.progress))


func _start(time: float, p: Vector3) -> void:
	_time = time
	_lap_start = time
	if _placed:
		_count_laps(time)
		return
	_point = p
	var spawn := _first_place(p)
	# A car that is away from the track is judged as if it had left the nearest road.
	var place := spawn if spawn else track.place(track.nearest(p), p, 0.0)
	_history.furthest = place.progress
	_enter(place)
	_placed = spawn != null
	if not spawn:
		_apply({kind = "off_track"}, time, p)


## On a road if it can be, and then nearest to the start. So the grid is behind the line.
func _first_place(p: Vector3) -> Place:
	var best: Place = null
	var least: Array = [INF]
	for road: Sector in track.on_deck(track.around(p), p):
		var place := track.place(road, p, 0.0)
		var rank: Array = [road.gap(p), road.route, absf(place.progress)]
		if rank < least:
			best = place
			least = rank
	return best


## Make a short move, halving it to find the moment of each change.
func _stride_to(time: float, to: Vector3) -> void:
	for change: int in MOST_CHANGES:
		var verdict := _judge(to)
		if not verdict:
			break
		var since := _time
		var from := _point
		var before := 0.0
		var after := 1.0
		for i: int in HALVINGS:
			var middle := (before + after) / 2.0
			var answer := _judge(from.lerp(to, middle))
			if answer:
				after = middle
				verdict = answer
			else:
				before = middle
		_advance(lerpf(since, time, before), from.lerp(to, before))
		if not _is_parked():
			_apply(verdict, lerpf(since, time, after), from.lerp(to, after))
	_advance(time, to)


## Past a sprint's finish there is no road to track a car on.
func _is_parked() -> bool:
	return finish_time < INF and not track.closed


## What moving a short way would change, other than passing gates. See TrackwrightExcursion.judge.
func _judge(p: Vector3) -> Dictionary:
	if _is_parked():
		return {}
	if _excursion:
		# A car on its way to the start gains nothing by where it first meets the track.
		var place: Place = null if _placed else _first_place(p)
		var free := maxf(progress, 0.0) + _excursion.tolerance
		var joins := place and place.progress <= free and _history.is_road(place)
		return {kind = "rejoin", place = place} if joins else _excursion.judge(_point, p)
	var followed := track.follow(_place.sector, p)
	var at := followed if followed else _place.sector
	var stays := followed and _is_road(at, p)
	if stays and (not at.beside or at.holds(p)):
		return {}
	var others: Array[Sector] = []
	for index: int in at.beside:
		if track.sectors[index].holds(p) and _is_road(track.sectors[index], p):
			others.append(track.sectors[index])
	if not others and not stays:
		var is_beside := func(x: Sector) -> bool: return x.index in at.beside and _is_road(x, p)
		others = track.around(p).filter(is_beside)
	others.append(at)
	var other := track.on_deck(others, p)[0]
	if other == at:
		return {} if stays else {kind = "off_track"}
	return {kind = "route_changed", place = track.place(other, p, progress)}


func _is_road(road: Sector, p: Vector3) -> bool:
	return not road.loses or _history.is_road(track.place(road, p, progress))


func _apply(verdict: Dictionary, time: float, p: Vector3) -> void:
	_time = time
	_point = p
	_events.append({kind = verdict.kind, time = time})
	if "place" in verdict:
		if not _placed:
			_history.furthest = verdict.place.progress
		_history.saved += verdict.get("saved", 0.0)
		_enter(verdict.place)
		_count_laps(time)
	elif _excursion:
		_excursion.cut = true
	else:
		var left := track.place(_place.sector, p, progress)
		_excursion = TrackwrightExcursion.new(track, _history, left)


func _enter(place: Place) -> void:
	_place = place
	progress = place.progress
	_placed = true
	_excursion = null
	if not place.sector.loses:
		_history.furthest = maxf(_history.furthest, progress)


## Make a short move on which there is no verdict.
func _advance(time: float, p: Vector3) -> void:
	var since := _time
	var from := _point
	var last := _place
	_time = time
	_point = p
	if _excursion:
		_excursion.driven += Sector.distance(from, p)
	var reached: Sector = null if _excursion or _is_parked() else track.follow(last.sector, p)
	if not reached:
		return
	_enter(track.place(reached, p, last.progress))
	# Metres along the road, and not progress, which runs backwards on a failure path.
	var gained := _place.u * reached.length - last.u * last.sector.length
	var forwards := last.sector.past_exit(p) >= 0.0
	var at := last.sector
	while at != reached:
		var next := track.next(at, forwards)
		gained += at.length if forwards else -next.length
		if forwards and at.stations[1] == track.length:
			_count_laps(_leaving(at, since, from))
		at = next
	var reversed := _reversed - gained
	var limit: float = track.rules.wrong_way
	if reversed > limit and not wrong_way:
		_events.append(
			{kind = "wrong_way", time = lerpf(since, time, (_reversed - limit) / gained)}
		)
	wrong_way = reversed > (0.0 if wrong_way else limit)
	_reversed = clampf(reversed, 0.0, limit)
	if not reached.after and reached.past_exit(p) >= 0.0:
		finish_time = _leaving(reached, since, from)
		lap_times.append(finish_time - _lap_start)
		_events.append({kind = "finish", time = finish_time})


## When the last move, which began at that time and point, passed a sector's exit.
func _leaving(road: Sector, since: float, from: Vector3) -> float:
	var crossed := road.past_exit(from) - road.past_exit(_point)
	return lerpf(since, _time, clampf(road.past_exit(from) / crossed, 0.0, 1.0) if crossed else 0.0)


## Laps that end at once, as after a reset far ahead, share their time.
func _count_laps(time: float) -> void:
	var lap_time := (time - _lap_start) / maxi(_place.turns - laps, 1)
	while _place.turns > laps and finish_time == INF:
		lap_times.append(lap_time)
		_lap_start = time
		_events.append({kind = "lap", time = time})
		if laps == goal:
			finish_time = time
			_events.append({kind = "finish", time = time})
