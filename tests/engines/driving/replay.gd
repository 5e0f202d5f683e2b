extends SceneTree
## Reads [{level, calls, ...trial}] from the first file, and writes the answers to the second.


func _init() -> void:
	var files := OS.get_cmdline_user_args()
	var answers: Array = _read(files[0]).map(_replay)
	FileAccess.open(files[1], FileAccess.WRITE).store_string(JSON.stringify(answers))
	quit()


func _read(path: String) -> Variant:
	return JSON.parse_string(FileAccess.get_file_as_string(path))


func _vector(point: Array) -> Vector3:
	return Vector3(point[0], point[2], -point[1])


func _replay(trial: Dictionary) -> Dictionary:
	var track := TrackwrightTrack.new(_read(trial.level))
	var drivers: Array[TrackwrightDriver] = []
	for competence: float in trial.competences:
		drivers.append(
			TrackwrightDriver.new(track, drivers.size(), competence, trial.get("seed", 0))
		)
		for fork: String in trial.get("levers", {}):
			drivers[-1].levers[int(fork)] = trial.levers[fork]
	var plans := []
	for call: Dictionary in trial.calls:
		var driver := drivers[call.car]
		var point := _vector(call.point)
		if "sector" in call:
			driver.place(point, call.sector)
			continue
		for other: Dictionary in call.others:
			other.point = _vector(other.point)
		var plan := driver.update(
			call.dt, point, call.speed, call.others, trial.get("deficit", -INF)
		)
		plans.append([plan.aim.x, -plan.aim.z, plan.aim.y, plan.speed])
	var taken := drivers.map(func(each: TrackwrightDriver) -> Array: return each.taken)
	return {"plans": plans, "taken": taken}
