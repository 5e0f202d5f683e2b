extends Node3D
## A user's scene, in which the level is moved and turned. The cars have the manual's script.

var heard := {}


func _ready() -> void:
	var level := TrackwrightLevel.new()
	level.file = preload("res://trackwright/level.trackwright")
	level.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(500.0, 20.0, -300.0))
	add_child(level)
	var race := TrackwrightRace.new()
	race.level = level
	race.laps = 2
	add_child(race)
	listen(race)
	for competence: float in [0.0, 1.0]:
		var car: Node3D = load("res://my_car.gd").new()
		var racer := TrackwrightRacer.new()
		racer.name = "TrackwrightRacer"
		racer.race = race
		racer.ai = true
		racer.competence = competence
		racer.facing = TrackwrightRacer.Facing.MINUS_Z
		car.add_child(racer)
		add_child(car)
		listen(racer)
	await race.started
	var pole := race.racers[0].car
	var facing := -pole.global_basis.z.dot(level.global_basis * level.track.grid[0].forward)
	var ray := PhysicsRayQueryParameters3D.create(
		pole.position + Vector3.UP, pole.position + Vector3.DOWN
	)
	var ground: Object = get_world_3d().direct_space_state.intersect_ray(ray).collider
	await race.ended
	var seen := {"heard": heard, "results": race.results(), "facing": facing}
	seen.surface = TrackwrightLevel.surface_of(ground)
	seen.properties = level.markers[0].properties
	print(JSON.stringify(seen))
	get_tree().quit()


func listen(node: Node) -> void:
	for each: Dictionary in node.get_script().get_script_signal_list():
		var count := func(..._values: Array) -> void: heard[each.name] = heard.get(each.name, 0) + 1
		node.connect(each.name, count)
