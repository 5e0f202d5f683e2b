extends SceneTree
## Times the drives that runtimes.py lays out.

const REPEATS: int = 3


func _init() -> void:
	var jobs: Array = _read(OS.get_cmdline_user_args()[0])
	var tracks: Dictionary[String, TrackwrightTrack] = {}
	var results: Array[Dictionary] = []
	for job: Dictionary in jobs:
		if job.level not in tracks:
			tracks[job.level] = TrackwrightTrack.new(_read(job.level))
		results.append({microseconds = INF})
	for repeat: int in REPEATS:
		for index: int in jobs.size():
			_drive(tracks[jobs[index].level], jobs[index], results[index])
	print(JSON.stringify(results))
	quit()


func _read(path: String) -> Variant:
	return JSON.parse_string(FileAccess.get_file_as_string(path))


func _drive(track: TrackwrightTrack, job: Dictionary, result: Dictionary) -> void:
	var points := PackedVector3Array()
	for point: Array in job.points:
		points.append(Vector3(point[0], point[2], -point[1]))
	var spent := 0.0
	for lap: int in int(job.laps):
		var tracker := TrackwrightTracker.new(track)
		tracker.update(0.0, points[0])
		tracker.update(1.0, points[1])
		var start := Time.get_ticks_usec()
		for row: int in range(2, points.size()):
			tracker.update(row, points[row])
		spent += Time.get_ticks_usec() - start
		result.off_track = tracker.off_track
	result.microseconds = minf(result.microseconds, spent / job.laps / (points.size() - 2))
