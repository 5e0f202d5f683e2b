extends Control
## The track from above, or else the town, with a dot for each car.

const Car := preload("car.gd")

var _level: TrackwrightLevel
var _cars: Array[Car] = []
## Pairs of ends, on the map.
var _lines: PackedVector2Array = []
var _to_map: Transform2D


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	if _lines.is_empty():
		return
	draw_multiline(_lines, Color(0.0, 0.0, 0.0, 0.5), 6.0)
	draw_multiline(_lines, Color.WHITE, 2.5)
	for car: Car in _cars:
		var point: Vector3 = _level.to_local(car.global_position)
		var radius: float = 6.0 if car == _cars[-1] else 4.0
		var dot: Vector2 = (_to_map * Vector2(point.x, point.z)).clamp(Vector2.ZERO, size)
		draw_circle(dot, radius + 1.5, Color.BLACK, true, -1, true)
		draw_circle(dot, radius, car.colour, true, -1, true)


func watch(own_car: Car, race: TrackwrightRace) -> void:
	_level = race.level
	for racer: TrackwrightRacer in race.racers:
		if racer.car != own_car:
			_cars.append(racer.car as Car)
	_cars.append(own_car)
	var ends: PackedVector2Array = []
	if _level.track:
		for sector: Dictionary in _level.track.derived.sectors:
			for corner: int in [0, 2]:
				ends.append((_flat(sector.corners[corner]) + _flat(sector.corners[corner + 1])) / 2)
	else:
		var roads: Dictionary = _level.file.data.roads.derived
		for way: Dictionary in roads.lanes + roads.turns:
			var points: Array = way.points
			for index: int in points.size() - 1:
				ends.append_array([_flat(points[index]), _flat(points[index + 1])])
	var bounds: Rect2 = Rect2(ends[0], Vector2.ZERO)
	for end: Vector2 in ends:
		bounds = bounds.expand(end)
	var zoom: float = minf(size.x / maxf(bounds.size.x, 0.01), size.y / maxf(bounds.size.y, 0.01))
	_to_map = Transform2D(0.0, Vector2.ONE * zoom, 0.0, size / 2.0 - bounds.get_center() * zoom)
	_lines = _to_map * ends


func _flat(numbers: Variant) -> Vector2:
	var point: Vector3 = TrackwrightLevel.vector_of(numbers)
	return Vector2(point.x, point.z)
