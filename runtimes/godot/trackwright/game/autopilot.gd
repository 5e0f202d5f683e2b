extends Node
## Watches a race that has no player, prints its results as one line of JSON, and quits.

## Without a window, the game runs up to so many times faster than the clock, in the same steps.
const HURRY: int = 128
## The seconds for which a level of only roads runs.
const TOWN_SECONDS: float = 30.0

var _race: TrackwrightRace
var _town: TrackwrightTown
var _passes: int = 0
var _respawns: Array[Dictionary] = []
var _touched: Dictionary[String, int] = {}
var _seconds: float = 0.0
var _deadline: float = TOWN_SECONDS


func _init(race: TrackwrightRace, town: TrackwrightTown) -> void:
	_race = race
	_town = town


func _ready() -> void:
	if DisplayServer.get_name() == "headless":
		Engine.time_scale = HURRY
		Engine.physics_ticks_per_second *= HURRY
		Engine.max_physics_steps_per_frame = 4 * HURRY
		get_tree().physics_interpolation = false
	_race.ended.connect(_report)
	_race.passed.connect(_count_pass.unbind(2))
	for racer: TrackwrightRacer in _race.racers:
		racer.respawned.connect(_note_respawn.bind(racer))
		racer.marker_touched.connect(_count_marker)
	if _race.level.track:
		var lap: float = _race.level.track.derived.lap_time
		_deadline = 120.0 + 4.0 * lap * (_race.laps if _race.level.track.closed else 1)


func _physics_process(delta: float) -> void:
	_seconds += delta
	if _seconds > _deadline:
		_report()


func _count_pass() -> void:
	_passes += 1


func _count_marker(marker: TrackwrightMarker) -> void:
	_touched[marker.kind] = _touched.get(marker.kind, 0) + 1


func _note_respawn(cause: String, racer: TrackwrightRacer) -> void:
	if racer.has_finished():
		return
	var note: Dictionary = {"car": racer.number, "cause": cause}
	note["time"] = snappedf(_race.time, 0.01)
	note["progress"] = snappedf(racer.tracker.progress, 0.01)
	_respawns.append(note)


func _report() -> void:
	var line: Dictionary = {
		"results": _race.results(),
		"track": _race.level.track_data.get("name"),
		"passes": _passes,
		"respawns": _respawns,
		"markers": _touched,
		"town_cars": _town.cars.size(),
	}
	print(JSON.stringify(line, "", false))
	get_tree().paused = true  # The frame may have more physics steps to come.
	get_tree().quit()
