extends "player.gd"
## Drives the player's car along the strip of test_godot.py, and gets it into every kind of trouble.

var racer: TrackwrightRacer
var causes := []


func play() -> void:
	racer = current_scene.get_node("Race").player
	racer.respawned.connect(causes.append)
	await drive()
	await meet_rules()
	await get_into_trouble()
	await finish()


func drive() -> void:
	var slot := car.position
	seen.countdown = label("Message").text
	await hold(KEY_UP, 2.9)
	seen.crept = car.position.distance_to(slot)
	await wait(0.2)
	await hold(KEY_UP, 2.0)
	seen.accelerated = car.speed
	seen.speedometer = label("Speed").text
	await hold(KEY_LEFT, 0.3)
	seen.left = car.angular_velocity.y
	await hold(KEY_D, 0.5)
	seen.right = car.angular_velocity.y
	await hold(KEY_DOWN, 4.0)
	seen.reversed = car.speed
	seen.wrong_way = label("Message").text
	await hold(KEY_R, 0.1)
	seen.respawned = [car.speed, car.position.z]
	tilt(JOY_AXIS_TRIGGER_RIGHT, 0.575)
	await wait(2.0)
	seen.half_trigger = car.speed
	tilt(JOY_AXIS_LEFT_X, 1.0)
	await wait(0.3)
	seen.stick = car.angular_velocity.y
	tilt(JOY_AXIS_LEFT_X, 0.0)
	tilt(JOY_AXIS_TRIGGER_RIGHT, 0.0)
	await wait(0.3)


func meet_rules() -> void:
	put(195.0, 0.0, 0.0, 10.0)
	await hold(KEY_W, 1.5)
	seen.boosted = car.speed
	seen.items = label("Note").text
	put(420.0, 0.0, 0.0, 30.0)
	await hold(KEY_DOWN, 1.0)
	seen.braked_on_ice = car.speed
	put(610.0, 0.0, 0.0, 10.0)
	await hold(KEY_UP, 3.0)
	seen.limited = car.speed
	seen.limit = label("Note").text


func get_into_trouble() -> void:
	put(650.0, 0.0, 1.3, 0.0, PI)
	car.freeze = true
	await wait(2.0)
	car.freeze = false
	put(650.0, 0.0, -5.0)
	await wait(2.0)
	put(650.0, 0.0, 0.0)
	car.rotate_y(PI / 4.0)
	car.linear_velocity = car.global_basis.z * 60.0
	await wait(1.0)
	seen.crashed = [car.position.y, absf(car.position.z)]
	put(700.0, 0.0, 0.0)
	car.rotate_y(PI / 2.0)
	await hold(KEY_UP, 9.0)
	put(850.0, 0.0, 0.0)
	await wait(0.1)
	put(1000.0, 150.0, 0.0)
	await wait(0.2)
	seen.cut = label("Message").text
	seen.causes = causes.duplicate()


func finish() -> void:
	for point: Vector2 in [Vector2(1000.0, 0.0), Vector2(1000.0, 190.0)]:
		put(point.x, point.y, 0.0)
		await wait(0.1)
	car.rotate_y(PI / 2.0)
	await hold(KEY_UP, 3.0)
	seen.title = label("Title").text if label("Title").is_visible_in_tree() else null
	seen.results = racer.race.results()
	await hold(KEY_ENTER, 0.3)
	seen.restarted = current_scene.get_node("Race").time
