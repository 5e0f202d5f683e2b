class_name TrackwrightShortestWays
extends RefCounted
## From one place, along the road and its run-off, and back along any road but a failure path.
## A door is the left and right ends of the run-off at a gate, as a car that passes it sees them.

const Sector := preload("sector.gd")
const Place := TrackwrightTrack.Place  # gdlint: ignore=constant-name

var _track: TrackwrightTrack
var _start: Place
var _reached: Dictionary[Vector2i, Dictionary]
var _waiting: Array[Dictionary]


func _init(track: TrackwrightTrack, start: Place) -> void:
	_track = track
	_start = start
	_waiting = [{at = start, metres = 0.0}]


## Each search goes on from where the last one stopped.
func length_to(end: Place) -> float:
	while _id(end) not in _reached:
		_waiting.sort_custom(func(a: Dictionary, b: Dictionary) -> bool: return a.metres > b.metres)
		if not _waiting or _waiting[-1].metres > 3.0 * _track.length:
			return INF
		var next: Dictionary = _waiting.pop_back()
		if _id(next.at) not in _reached:
			_spread(next)
	var steps: Array[Dictionary] = []
	# Where every string that passes a step's door has bent, and its length so far.
	var bend := {}
	var step := _reached[_id(end)]
	while "last" in step and step.at != bend.get("at"):
		# Where doors fan out, the end may be short of some.
		if step.door and (steps or _is_past(step.door, end.point, 1e-9)):
			steps.append(step)
			bend = bend if bend else step.get("bend", {})
		step = _reached[step.last]
	steps.reverse()
	return _taut(bend.get("point", _start.point), bend.get("length", 0.0), steps, end.point)


func _id(place: Place) -> Vector2i:
	return Vector2i(place.sector.index, place.turns)


func _spread(last: Dictionary) -> void:
	var here: Place = last.at
	var sector := here.sector
	_reached[_id(here)] = last
	for index: int in sector.after + sector.before + sector.touching:
		if "last" in last and index == last.last.x:
			continue
		var other := _track.sectors[index]
		var ahead := other.before.find(sector.index)
		var behind := sector.before.find(index)
		if ahead < 0 and (other.loses or (behind >= 0 and sector.loses)):
			continue
		var door := other.doors[ahead] if ahead >= 0 else PackedVector3Array()
		if not door and behind >= 0:
			door = [sector.doors[behind][1], sector.doors[behind][0]]
		var by := sector.centre(0.0 if ahead < 0 else 1.0) if door else here.point
		var toll := 0.0 if door else sector.widths[0]  # So that it keeps to one road where it can.
		var metres := Sector.distance(here.point, by) + Sector.distance(by, other.middle) + toll
		var at := _track.place(other, other.middle, here.progress)
		_waiting.append({at = at, metres = last.metres + metres, door = door, last = _id(here)})


static func _is_past(door: PackedVector3Array, p: Vector3, margin: float) -> bool:
	return Sector.side(door[0], door[1], p) > margin


## A string pulled tight: look on through the doors until one side hides the other, and bend.
static func _taut(a: Vector3, length: float, steps: Array[Dictionary], b: Vector3) -> float:
	var ends: PackedVector3Array = [a, a]
	var rows: PackedInt32Array = [0, 0]
	var row := -1
	while row < steps.size():
		row += 1
		var door: PackedVector3Array = steps[row].door if row < steps.size() else [b, b]
		if ends.count(a) == 2 and row < steps.size() and _is_past(door, a, -1e-9):
			continue
		for own: int in 2:
			var inwards := 2.0 * own - 1.0
			var other := ends[1 - own]
			if inwards * Sector.side(a, ends[own], door[own]) < 0.0:
				continue
			if inwards * Sector.side(a, other, door[own]) > 0.0:
				length += Sector.distance(a, other)
				if row < steps.size():
					steps[row].bend = {at = steps[rows[1 - own]].at, point = other, length = length}
				a = other
				ends = [a, a]
				row = rows[1 - own]
				break
			ends[own] = door[own]
			rows[own] = row
	return length + Sector.distance(a, b)
