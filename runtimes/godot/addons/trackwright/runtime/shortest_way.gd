class_name TrackwrightShortestWay
extends RefCounted
## Along the road and its run-off: forwards, or back along any road but a failure path.
## A door is the left and right ends of the run-off at a gate, as a car that passes it sees them.

const Sector := preload("sector.gd")
const Place := TrackwrightTrack.Place  # gdlint: ignore=constant-name


static func between(track: TrackwrightTrack, start: Place, end: Place) -> float:
	var waiting: Array[Dictionary] = [{at = start, metres = 0.0, doors = []}]
	var seen: Dictionary[Vector2i, bool] = {}
	while waiting:
		waiting.sort_custom(func(a: Dictionary, b: Dictionary) -> bool: return a.metres > b.metres)
		var step: Dictionary = waiting.pop_back()
		var here: Place = step.at
		var sector := here.sector
		if sector == end.sector and here.turns == end.turns:
			return _taut(start.point, step.doors, end.point)
		var id := Vector2i(sector.index, here.turns)
		if id in seen or absf(here.progress - start.progress) > 2.0 * track.length:
			continue
		seen[id] = true
		for index: int in sector.after + sector.before + sector.touching:
			var other := track.sectors[index]
			var ahead := other.before.find(sector.index)
			var behind := sector.before.find(index)
			if ahead < 0 and (other.loses or (behind >= 0 and sector.loses)):
				continue
			var point := end.point if other == end.sector else other.middle
			var gate := sector.centre(0.0 if ahead < 0 else 1.0)
			var metres := Sector.distance(here.point, gate) + Sector.distance(gate, point)
			var doors: Array = step.doors.duplicate()
			if ahead >= 0:
				doors.append(other.doors[ahead])
			elif behind >= 0:
				doors.append([sector.doors[behind][1], sector.doors[behind][0]])
			else:  # A change of road has a toll, so that the way keeps to one where it can.
				metres = Sector.distance(here.point, point) + sector.widths[0]
			var at := track.place(other, point, here.progress)
			waiting.append({at = at, metres = step.metres + metres, doors = doors})
	return INF


## A string from `a` to `b`: look on through the doors until one side hides the other, and bend.
static func _taut(a: Vector3, doors: Array, b: Vector3) -> float:
	# Where doors fan out, an end of the string may be past some already.
	while doors and Sector.side(doors[-1][0], doors[-1][1], b) <= 1e-9:
		doors.pop_back()
	while doors and Sector.side(doors[0][0], doors[0][1], a) >= -1e-9:
		doors.pop_front()
	var ends: Array[Vector3] = [a, a]
	var rows: Array[int] = [0, 0]
	for row: int in doors.size() + 1:
		for own: int in 2:
			var point: Vector3 = doors[row][own] if row < doors.size() else b
			var inwards := 2.0 * own - 1.0
			var other := ends[1 - own]
			if inwards * Sector.side(a, ends[own], point) < 0.0:
				continue
			if inwards * Sector.side(a, other, point) > 0.0:
				return Sector.distance(a, other) + _taut(other, doors.slice(rows[1 - own] + 1), b)
			ends[own] = point
			rows[own] = row
	return Sector.distance(a, b)
