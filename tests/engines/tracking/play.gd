extends SceneTree
## Plays test vectors through a tracker, and gives what it saw in the form of `expected.json`.
## The command line names the file of jobs, and the file for the answers.


func _init() -> void:
	var paths := OS.get_cmdline_user_args()
	var jobs: Array = JSON.parse_string(FileAccess.get_file_as_string(paths[0]))
	var answers := JSON.stringify(jobs.map(_play), "", false, true)
	FileAccess.open(paths[1], FileAccess.WRITE).store_string(answers)
	quit()


func _play(job: Dictionary) -> Dictionary:
	var level: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(job.level))
	var track := TrackwrightTrack.new(level, job.track)
	if track.error:
		return {error = track.error}
	Engine.print_error_messages = not job.get("is_bad", false)
	var answer := {runs = [], standings = []}
	for run: Dictionary in job.runs:
		answer.runs.append(_race(TrackwrightTracker.new(track, 0, run.race_laps), run, INF))
	for row: float in job.standings:
		var cars: Array[TrackwrightTracker] = []
		for run: Dictionary in job.runs:
			cars.push_front(TrackwrightTracker.new(track, cars.size(), run.race_laps))
			_race(cars[0], run, row + 1.0)
		var order: Array[int] = []
		for tracker: TrackwrightTracker in TrackwrightTracker.standings(cars):
			order.append(tracker.car)
		answer.standings.append(order)
	return answer


func _race(tracker: TrackwrightTracker, job: Dictionary, rows: float) -> Dictionary:
	var seen := {events = [], progress = [], off_track = [], wrong_way = [], respawns = []}
	for row: int in int(minf(rows, job.rows.size())):
		for reset: Dictionary in job.resets:
			if reset.row == row and reset.slot == null:
				tracker.reset()
			elif reset.row == row:
				tracker.reset(tracker.track.grid[reset.slot])
		var at: Array = job.rows[row]
		seen.events += tracker.update(
			at[0], Vector3(at[1], at[3] if at.size() > 3 else NAN, -at[2])
		)
		seen.progress.append(tracker.progress)
		seen.off_track.append(int(tracker.off_track))
		seen.wrong_way.append(int(tracker.wrong_way))
		if float(row) in job.looks:
			var pose := tracker.respawn()
			var look := {row = row, sector = pose.sector, progress = pose.progress}
			for key: String in ["point", "forward", "up"]:
				look[key] = [pose.get(key).x, -pose.get(key).z, pose.get(key).y]
			look.height = tracker.height
			seen.respawns.append(look)
	seen.lap_times = tracker.lap_times
	seen.finish_time = null
	if tracker.finish_time < INF:
		seen.finish_time = tracker.finish_time
	return seen
