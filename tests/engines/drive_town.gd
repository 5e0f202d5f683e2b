extends SceneTree
## Runs each job of a file, and writes what its cars did on Blender's axes, as drive_town.ts does.


func _init() -> void:
	for job: Dictionary in _read(OS.get_cmdline_user_args()[0]):
		var obstacles: PackedVector3Array = []
		for point: Array in job.obstacles:
			obstacles.append(Vector3(point[0], point[2], -point[1]))
		var traffic := TrackwrightTraffic.new(_read(job.level), job.cars, job.seed, obstacles)
		var rows: PackedFloat64Array = []
		for step: int in int(job.steps):
			traffic.step(job.dt, obstacles if traffic.time < job.until else PackedVector3Array())
			for car: TrackwrightTraffic.TownCar in traffic.cars:
				for vector: Vector3 in [car.point, car.forward]:
					rows.append_array([vector.x, -vector.z, vector.y])
				rows.append_array([car.speed, float(car.away)])
		FileAccess.open(job.output, FileAccess.WRITE).store_buffer(rows.to_byte_array())
	quit()


func _read(path: String) -> Variant:
	return JSON.parse_string(FileAccess.get_file_as_string(path))
