extends "player.gd"
## Drives in a level of only roads.


func play() -> void:
	var town: TrackwrightTown = current_scene.get_node("Town")
	var colours := {}
	town.light_changed.connect(func(_light: String, colour: String) -> void: colours[colour] = true)
	await wait(0.5)
	var starts := town.cars.map(func(each: Node3D) -> Vector3: return each.position)
	await hold(KEY_UP, 1.0)
	seen.speed = car.speed
	seen.surface = TrackwrightLevel.surface_of(car.get_child(-1).get_contact_body())
	car.position.y = -100.0
	await wait(16.0)
	seen.height = car.position.y
	seen.moved = range(starts.size()).map(
		func(index: int) -> float: return town.cars[index].position.distance_to(starts[index])
	)
	seen.colours = colours.keys()
