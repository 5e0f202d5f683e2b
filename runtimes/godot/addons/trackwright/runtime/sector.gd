class_name TrackwrightSector
extends RefCounted
## The road from one gate to the next. `u` runs from 0 at its entry to 1 at its exit.

var index: int
var route: int
var length: float
var is_jump: bool
## Entry left, entry right, exit right, exit left.
var corners: PackedVector3Array
## For each sector before it, the left and right ends of the run-off at the gate between.
var doors: Array[PackedVector3Array]
## At the entry and the exit, as are `widths`.
var stations: PackedFloat64Array
var widths: PackedFloat64Array
## Whether it is on a failure path, where progress runs backwards.
var loses: bool
## Indices of sectors, the default way first. Those `beside` overlap it at a fork or a merge.
var after: PackedInt32Array
var before: PackedInt32Array
var beside: PackedInt32Array
## As `beside`, but for as long as the two run-offs overlap.
var touching: PackedInt32Array
## Of a circle that holds it.
var middle: Vector3
var radius: float
var _surfaces: Array[PackedVector3Array]


func _init(row: int, derived: Dictionary) -> void:
	var record: Dictionary = derived.sectors[row]
	index = row
	route = record.route
	length = record.length
	is_jump = record.span == "jump"
	corners = vectors(record.corners)
	for surface: Array in record.get("crease", [record.corners]):
		_surfaces.append(vectors(surface))
	for door: Array in derived.sector_reaches[row]:
		doors.append(vectors(door))
	stations = derived.sector_stations[row]
	widths = derived.sector_widths[row]
	loses = stations[1] < stations[0]
	after = derived.sector_neighbours[row][0]
	before = derived.sector_neighbours[row][1]
	beside = derived.sector_neighbours[row][2]
	touching = derived.sector_neighbours[row][3]
	middle = centre(0.5)
	for corner: Vector3 in corners:
		radius = maxf(radius, distance(corner, middle))


static func vector(raw: Array) -> Vector3:
	return Vector3(raw[0], raw[1], raw[2])


static func vectors(raw: Array) -> PackedVector3Array:
	return raw.map(vector)


## On the ground, whatever the heights.
static func distance(a: Vector3, b: Vector3) -> float:
	return Vector2(b.x - a.x, b.z - a.z).length()


## Positive if `p` is to the left of the line from `a` to `b`.
static func side(a: Vector3, b: Vector3, p: Vector3) -> float:
	return (b - a).cross(p - a).y


## The point of the line from `a` to `b` that is nearest to `p` on the ground.
static func nearest(a: Vector3, b: Vector3, p: Vector3) -> Vector3:
	var line := Vector2(b.x - a.x, b.z - a.z)
	var share := line.dot(Vector2(p.x - a.x, p.z - a.z)) / line.length_squared() if line else 0.0
	return a.lerp(b, clampf(share, 0.0, 1.0))


## Zero or more once a point is past the gate, as is `past_exit`.
func past_entry(p: Vector3) -> float:
	return side(corners[0], corners[1], p)


func past_exit(p: Vector3) -> float:
	return side(corners[3], corners[2], p)


func holds(p: Vector3) -> bool:
	var between := side(corners[1], corners[2], p) >= 0.0 and side(corners[3], corners[0], p) >= 0.0
	return between and past_entry(p) >= 0.0 and past_exit(p) < 0.0


## How far outside a point is.
func gap(p: Vector3) -> float:
	var least := INF
	for i: int in 4:
		if side(corners[i - 1], corners[i], p) < 0.0:
			least = minf(least, distance(p, nearest(corners[i - 1], corners[i], p)))
	return least if least < INF else 0.0


## A point's `u`. The textbook form of this root divides by zero where the gates are parallel.
func along(p: Vector3) -> float:
	var entry := past_entry(p)
	var exit := past_exit(p)
	if entry <= 0.0 or exit >= 0.0:
		return 0.0 if entry <= 0.0 else 1.0
	var bend := (corners[2] - corners[1]).cross(corners[3] - corners[0]).y
	var slope := entry - exit - bend
	var divisor := slope + sqrt(absf(slope * slope + 4.0 * bend * entry))
	return 2.0 * entry / divisor if divisor > 2.0 * entry else 1.0


## The road's left and right edges at `u`.
func across(u: float, surface: PackedVector3Array = corners) -> PackedVector3Array:
	return [surface[0].lerp(surface[3], u), surface[1].lerp(surface[2], u)]


func centre(u: float) -> Vector3:
	var edges := across(u)
	return edges[0].lerp(edges[1], 0.5)


## Of the road at a point, or of its nearer edge. At a crease it is the upper of two surfaces.
func height(p: Vector3) -> float:
	var highest := -INF
	for surface: PackedVector3Array in _surfaces:
		var edges := across(along(p), surface)
		highest = maxf(highest, nearest(edges[0], edges[1], p).y)
	return highest
