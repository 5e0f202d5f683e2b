class_name TrackwrightTrack
extends RefCounted
## One track of a level, which all its cars share. Points are in the level's space.

const KEYS: PackedStringArray = [
	"tracking", "sector_neighbours", "sector_widths", "sector_reaches", "checkpoints"
]

## Why the level cannot be raced, or "" if it can.
var error: String
var name: String
var derived: Dictionary
var vehicle: Dictionary
## The file's `tracking`. A `tolerance` of null is the road's width.
var rules: Dictionary
var length: float
var closed: bool
var by_checkpoints: bool
var sectors: Array[TrackwrightSector]
## Pole first.
var grid: Array[Pose]
## How far from its road a car is tracked. Never 0, so that a sprint's last gate is in reach.
var reach: float
var _cells: Dictionary[Vector2i, PackedInt32Array]
var _cell_size: float


## Where a car stands. `forward` is level, and `up` is square to the road.
class Pose:
	var point: Vector3
	var forward: Vector3
	var up: Vector3
	var sector: int
	var progress: float


## A point on or beside a sector. `turns` counts crossings of the start line, less those back.
class Place:
	var sector: TrackwrightSector
	var point: Vector3
	var u: float
	var turns: int
	var progress: float


## `level` is parsed level JSON. With no name, this is its first track. Check `error` afterwards.
func _init(level: Dictionary, track_name: String = "") -> void:
	var tracks: Array = level.get("tracks", [])
	var row := tracks.find_custom(
		func(x: Dictionary) -> bool: return track_name in ["", x.get("name")]
	)
	if row < 0:
		error = "The level has no track%s." % (" named " + track_name if track_name else "")
		return
	var source: Dictionary = tracks[row]
	name = source.get("name", "Track")
	derived = source.get("derived", {})
	if level.get("axes") not in ["godot", "gltf"]:
		error = "%s is not on Godot's axes: export it for Godot." % name
	for key: String in KEYS:
		if key not in derived:
			error = "%s has no derived.%s: export it for a game." % [name, key]
			break
	if "classic" in [source.get("metric"), source.get("cut_rule")]:
		error = "%s has a classic metric or cut rule: choose another for a game." % name
	if error:
		return
	vehicle = source.vehicle
	rules = derived.tracking
	length = derived.length
	closed = derived.closed
	by_checkpoints = source.cut_rule == "checkpoints"
	reach = maxf(source.run_off, rules.width / 1000.0)
	_cell_size = maxf(rules.width / 2.0, reach)
	for index: int in len(derived.sectors):
		if derived.sectors[index].route >= 0:
			_add(TrackwrightSector.new(index, derived))
	for slot: Dictionary in derived.grid:
		grid.append(pose(place(sectors[slot.sector], TrackwrightSector.vector(slot.point), 0.0)))


## On the lap that brings it nearest to a progress.
func place(sector: TrackwrightSector, point: Vector3, near: float) -> Place:
	var at := Place.new()
	at.sector = sector
	at.point = point
	at.u = sector.along(point)
	var station := lerpf(sector.stations[0], sector.stations[1], at.u)
	at.turns = ceili((near - station) / length - 0.5) if closed else 0
	at.progress = at.turns * length + station
	return at


func pose(at: Place) -> Pose:
	var ahead := at.sector.centre(1.0) - at.sector.centre(0.0)
	var edges := at.sector.across(at.u)
	var made := Pose.new()
	made.point = at.point
	made.forward = Vector3(ahead.x, 0.0, ahead.z).normalized()
	made.up = (edges[1] - edges[0]).cross(ahead).normalized()
	made.sector = at.sector.index
	made.progress = at.progress
	return made


## The sector that gates lead to from this one, or null if the point is beyond the run-off.
func follow(from: TrackwrightSector, p: Vector3) -> TrackwrightSector:
	var forwards := from.past_exit(p) >= 0.0
	var at := from
	while at.past_exit(p) >= 0.0 if forwards else at.past_entry(p) < 0.0:
		var onward := next(at, forwards)
		if not onward or onward == from:
			break
		at = onward
	if _nears(at, p, true) or _nears(at, p, false):
		return at
	# Inside a tight corner the gates' lines cross, and past that point they lead anywhere.
	return from if from.gap(p) <= reach else null


## By the default way.
func next(sector: TrackwrightSector, forwards: bool) -> TrackwrightSector:
	var rows := sector.after if forwards else sector.before
	return sectors[rows[0]] if rows else null


## A sector for each stretch of road whose run-off holds the point.
func around(p: Vector3) -> Array[TrackwrightSector]:
	var gaps: Dictionary[TrackwrightSector, float] = {}
	for index: int in _cells.get(_cell(p), []):
		var sector := sectors[index]
		if TrackwrightSector.distance(p, sector.middle) <= sector.radius + reach:
			gaps[sector] = sector.gap(p)
	var found: Array[TrackwrightSector] = []
	for sector: TrackwrightSector in gaps:
		var least := minf(gaps.get(next(sector, true), INF), gaps.get(next(sector, false), INF))
		var at := follow(sector, p) if gaps[sector] <= minf(least, reach) else null
		if at and at not in found:
			found.append(at)
	return found


## The sector whose centre line is nearest, other than a failure path's. It looks at them all.
func nearest(p: Vector3) -> TrackwrightSector:
	var gaps: Array[float] = []
	for sector: TrackwrightSector in sectors:
		var foot := TrackwrightSector.nearest(sector.centre(0.0), sector.centre(1.0), p)
		gaps.append(INF if sector.loses else TrackwrightSector.distance(p, foot))
	return sectors[gaps.find(gaps.min())]


## Of overlapping sectors, those that the point's height cannot tell from the nearest.
func on_deck(roads: Array[TrackwrightSector], p: Vector3) -> Array[TrackwrightSector]:
	if roads.size() < 2 or is_nan(p.y):
		return roads
	var miss := func(sector: TrackwrightSector) -> float: return absf(p.y - sector.height(p))
	var most: float = roads.map(miss).min() + rules.deck
	return roads.filter(func(sector: TrackwrightSector) -> bool: return miss.call(sector) < most)


## Whether the road is in reach. Where gates are askew, its nearest part is further along.
func _nears(sector: TrackwrightSector, p: Vector3, forwards: bool) -> bool:
	var least := sector.gap(p)
	while least > reach:
		sector = next(sector, forwards)
		var gap := sector.gap(p) if sector else INF
		if gap >= least:
			return false
		least = gap
	return true


func _cell(p: Vector3) -> Vector2i:
	return Vector2i((Vector2(p.x, p.z) / _cell_size).floor())


## List a sector in each cell that its run-off touches, piece by piece if it is long.
func _add(sector: TrackwrightSector) -> void:
	sectors.append(sector)
	var pieces := ceilf(sector.length / _cell_size)
	for piece: int in int(pieces):
		var ends := sector.across(piece / pieces) + sector.across((piece + 1) / pieces)
		var box := AABB(ends[0], Vector3.ZERO).expand(ends[1]).expand(ends[2]).expand(ends[3])
		box = box.grow(reach)
		for x: int in range(_cell(box.position).x, _cell(box.end).x + 1):
			for y: int in range(_cell(box.position).y, _cell(box.end).y + 1):
				var listed: PackedInt32Array = _cells.get_or_add(Vector2i(x, y), PackedInt32Array())
				if sector.index not in listed:
					listed.append(sector.index)
