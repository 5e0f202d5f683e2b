extends CanvasLayer
## Laps, times, standings, messages and results. Labels show names as plain text.

const Car := preload("car.gd")
const Minimap := preload("minimap.gd")

const RESPAWNS: Dictionary[String, String] = {
	"cut": "No shortcuts!",
	"fallen": "Back on the road",
	"flipped": "Back on your wheels",
	"stuck": "Unstuck",
}
const ROWS: int = 8

var _car: Car
var _race: TrackwrightRace
var _racer: TrackwrightRacer
var _items: int = 0
var _fade: Tween

@onready var _place: Label = %Place
@onready var _standings: Label = %Standings
@onready var _lap: Label = %Lap
@onready var _times: Label = %Times
@onready var _speed: Label = %Speed
@onready var _note: Label = %Note
@onready var _message: Label = %Message
@onready var _keys: Label = %Keys
@onready var _credit: Label = %Credit
@onready var _results: Control = %Results
@onready var _title: Label = %Title
@onready var _table: GridContainer = %Table
@onready var _minimap: Minimap = %Minimap


func _process(_delta: float) -> void:
	if _car == null:
		return
	_speed.text = "%d km/h" % roundi(absf(_car.speed) * 3.6)
	if _racer == null:
		return
	var tracker: TrackwrightTracker = _racer.tracker
	_keys.visible = _race.time < 8.0
	_place.text = "%d / %d" % [_racer.place, _race.racers.size()]
	if _race.level.track.closed:
		_lap.text = "Lap %d / %d" % [mini(tracker.laps + 1, _race.laps), _race.laps]
	var lines: PackedStringArray = [
		clock(tracker.finish_time if _racer.has_finished() else maxf(_race.time, 0.0))
	]
	if tracker.laps > 0:
		var best: float = Array(tracker.lap_times).min()
		lines.append_array(["Last  " + clock(tracker.lap_times[-1]), "Best  " + clock(best)])
	_times.text = "\n".join(lines)
	_note.text = "Items  %d" % _items if _items else ""
	if _racer.speed_limit < INF:
		_note.text = "Limit %d km/h" % roundi(_racer.speed_limit * 3.6)
	if tracker.wrong_way and not _racer.has_finished():
		say("Wrong way!")


static func clock(seconds: float) -> String:
	var hundredths: int = roundi(seconds * 100.0)
	return "%d:%05.2f" % [floori(hundredths / 6000.0), hundredths % 6000 / 100.0]


func watch(car: Car, race: TrackwrightRace) -> void:
	_car = car
	_race = race
	_minimap.watch(car, race)
	var origin: Dictionary = race.level.file.data.get("origin", {})
	_credit.text = origin.get("credit", "")  # A map's licence may ask for it.
	for racer: TrackwrightRacer in race.racers:
		racer.finished.connect(_show_results.unbind(1))
		if racer.car == car:
			_racer = racer
	if _racer == null:
		return
	_title.text = race.level.track_data.name
	race.counted_down.connect(func(seconds: int) -> void: say(str(seconds)))
	race.started.connect(say.bind("Go!"))
	race.standings_changed.connect(_show_standings)
	_racer.lap_completed.connect(_on_lap_completed)
	_racer.respawned.connect(func(cause: String) -> void: say(str(RESPAWNS.get(cause, ""))))
	_racer.marker_touched.connect(_on_marker_touched)
	_show_standings()
	say(str(race.countdown) if race.countdown else "")


func say(text: String) -> void:
	_message.text = text
	_message.modulate.a = 1.0
	if _fade:
		_fade.kill()
	_fade = create_tween()
	_fade.tween_property(_message, "modulate:a", 0.0, 0.4).set_delay(1.0)


func _on_lap_completed(lap: int, seconds: float) -> void:
	if not _racer.has_finished():
		say("Final lap" if lap == _race.laps - 1 else clock(seconds))


func _on_marker_touched(marker: TrackwrightMarker) -> void:
	if marker.kind == "item":
		_items += 1


## The front of the field, and the player wherever that is.
func _listed() -> Array[TrackwrightRacer]:
	var racers: Array[TrackwrightRacer] = _race.standings.slice(0, ROWS)
	if _racer not in racers:
		racers[-1] = _racer
	return racers


func _show_standings() -> void:
	var lines: PackedStringArray = []
	for racer: TrackwrightRacer in _listed():
		lines.append("%d  %s" % [racer.place, racer.title])
	_standings.text = "\n".join(lines)
	_show_results()


func _show_results() -> void:
	if not _racer.has_finished():
		return
	_results.show()
	_message.hide()
	for cell: Node in _table.get_children():
		cell.free()
	_add_row(["", "Car", "Time", "Best lap"], Color.DARK_GRAY)
	for racer: TrackwrightRacer in _listed():
		var time: String = clock(racer.tracker.finish_time) if racer.has_finished() else "racing"
		var best: float = Array(racer.tracker.lap_times).min() if racer.tracker.laps else 0.0
		var cells: PackedStringArray = [str(racer.place), racer.title, time]
		cells.append(clock(best) if best else "")
		_add_row(cells, Color.GOLD if racer == _racer else Color.WHITE)


func _add_row(cells: PackedStringArray, colour: Color) -> void:
	for text: String in cells:
		var cell: Label = Label.new()
		cell.text = text
		cell.modulate = colour
		_table.add_child(cell)
