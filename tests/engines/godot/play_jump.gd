extends "player.gd"
## Respawns rivals beyond a jump that points east: on top of each other, and then behind a car.

var race: TrackwrightRace


func play() -> void:
	race = current_scene.get_node("Race")
	for body in current_scene.find_children("*", "StaticBody3D", true, false):
		if TrackwrightLevel.surface_of(body) != "asphalt":
			body.queue_free()  # So that the gap is a chasm.
	await race.started
	var rivals := race.racers.slice(0, -1)
	for racer: TrackwrightRacer in rivals:
		fall(racer)
		racer.car.translate(Vector3.RIGHT * 0.4 * racer.number)
		await wait(0.2)
	seen.stacked = await watch(rivals, 4.0)

	var blocked: TrackwrightRacer = rivals[0]
	fall(blocked)
	blocked.car.translate(Vector3.FORWARD * 0.7)  # Its tail is now just short of the lip.
	var parked: Node3D = load("res://trackwright/game/town_car.tscn").instantiate()
	var ahead := race.level.vehicle.length / 2.0 + 2.3
	parked.transform = blocked.car.transform.translated_local(Vector3.BACK * ahead)
	current_scene.add_child(parked)
	await wait(0.1)
	seen.blocked = await watch([blocked], 5.0)
	seen.resets = rivals.map(func(racer: TrackwrightRacer) -> int: return racer.resets)


func fall(racer: TrackwrightRacer) -> void:
	var track := race.level.track
	var gap: TrackwrightSector = track.sectors.filter(func(x): return x.is_jump)[0]
	racer.tracker.reset(track.pose(track.place(gap, gap.centre(0.5), 0.0)))
	racer.respawn()


## The furthest that any goes backwards and forwards, and whether a wheel stands on a car.
func watch(racers: Array, seconds: float) -> Dictionary:
	var found := {back = 0.0, on = 0.0, on_a_car = false}
	var from: float = racers[-1].point.x
	var until := race.time + seconds
	while race.time < until:
		await physics_frame
		for racer: TrackwrightRacer in racers:
			found.back = max(found.back, from - racer.point.x)
			found.on = max(found.on, racer.point.x - from)
			for wheel: VehicleWheel3D in racer.car.find_children(
				"*", "VehicleWheel3D", false, false
			):
				if wheel.is_in_contact() and wheel.get_contact_body() is VehicleBody3D:
					found.on_a_car = true
	return found
