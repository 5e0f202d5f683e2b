class_name TrackwrightSpot
extends RefCounted
## A place on one of `derived.paths`. `at` counts its points, with a fraction between two of them.

var route: int
var at: float
var path: Dictionary
var index: int
var sector: int
var point: Vector3
var _forward: Vector3
var _left: Vector3
var _track: TrackwrightTrack


func _init(track: TrackwrightTrack, on_route: int, at_point: float) -> void:
	_track = track
	route = on_route
	at = at_point
	path = track.derived.paths[route]
	var points: Array = path.points
	index = clampi(floori(at), 0, points.size() - 2)
	sector = path.sectors[index]
	var a := TrackwrightSector.vector(points[index])
	var b := TrackwrightSector.vector(points[index + 1])
	point = a.lerp(b, at - index)
	_left = Vector3.UP.cross(b - a).normalized()
	_forward = _left.cross(Vector3.UP)


## The value here of a column of lengths or speeds.
func read(column: String) -> float:
	var values: Array = path[column]
	return lerpf(values[index], values[index + 1], clampf(at - index, 0.0, 1.0))


## So many metres further on. It takes no turnoff.
func moved(metres: float) -> TrackwrightSpot:
	var on := route
	var along := path
	var to: float = at + metres / path.spacing
	while along.then and to >= len(along.points):
		to += along.then.onto - len(along.points)
		on = along.then.route
		along = _track.derived.paths[on]
	return TrackwrightSpot.new(_track, on, to)


## How far a point is ahead of this place.
func ahead(p: Vector3) -> float:
	return _forward.dot(p - point)


## The same, counted in the path's points.
func steps(p: Vector3) -> float:
	return ahead(p) / path.spacing


## How far a point is to the left of this place.
func side(p: Vector3) -> float:
	return _left.dot(p - point)


## How far a point is from where a whole car is on the road.
func outside(p: Vector3) -> float:
	return absf(side(p) - within(side(p)))


## The nearest distance to the left at which a whole car is on the road. The path always is.
func within(left: float) -> float:
	var half: float = 0.6 * _track.vehicle.width
	return clampf(left, minf(half - read("right"), 0.0), maxf(read("left") - half, 0.0))


func beside(left: float) -> Vector3:
	return point + _left * left
