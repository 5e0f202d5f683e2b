class_name TrackwrightShortestWay
extends RefCounted
## Along the road and its run-off: forwards, or back along any road but a failure path.

const Sector := preload("sector.gd")
const Place := TrackwrightTrack.Place  # gdlint: ignore=constant-name


static func between(track: TrackwrightTrack, start: Place, end: Place) -> float:
	var waiting: Array[Dictionary] = [{at = start, metres = 0.0}]
	var seen: Dictionary[Vector2i, bool] = {}
	while waiting:
		waiting.sort_custom(func(a: Dictionary, b: Dictionary) -> bool: return a.metres > b.metres)
		var step: Dictionary = waiting.pop_back()
		var here: Place = step.at
		var sector := here.sector
		if sector == end.sector and here.turns == end.turns:
			var doors: Array[PackedVector3Array] = []
			while "last" in step:
				if step.door:
					doors.append(step.door)
				step = step.last
			return _taut(end.point, doors, start.point)
		var id := Vector2i(sector.index, here.turns)
		if id in seen or absf(here.progress - start.progress) > 2.0 * track.length:
			continue
		seen[id] = true
		for index: int in sector.after + sector.before + sector.beside:
			var other := track.sectors[index]
			var forwards := index in sector.after
			var back := index in sector.before
			if not forwards and (other.loses or (back and sector.loses)):
				continue
			var point := end.point if other == end.sector else other.middle
			var door := other.door if forwards else sector.door if back else PackedVector3Array()
			var toll := 0.0 if door else sector.widths[0]  # So that it keeps to one road where it can.
			var metres: float = step.metres + Sector.distance(here.point, point) + toll
			var at := track.place(other, point, here.progress)
			waiting.append({at = at, metres = metres, door = door, last = step})
	return INF


## A string through doors: bent round the one that is furthest out of its way, and so on.
static func _taut(a: Vector3, doors: Array[PackedVector3Array], b: Vector3) -> float:
	var longest := Sector.distance(a, b)
	var index := -1
	var bend := a
	for i: int in doors.size():
		var left := doors[i][0]
		var right := doors[i][1]
		var misses := Sector.side(a, b, left) * Sector.side(a, b, right) > 0.0
		if not misses and Sector.side(left, right, a) * Sector.side(left, right, b) <= 0.0:
			continue
		var by_left := Sector.distance(a, left) + Sector.distance(left, b)
		var by_right := Sector.distance(a, right) + Sector.distance(right, b)
		if minf(by_left, by_right) > longest:
			longest = minf(by_left, by_right)
			index = i
			bend = left if by_left < by_right else right
	if index < 0:
		return longest
	return _taut(a, doors.slice(0, index), bend) + _taut(bend, doors.slice(index + 1), b)
