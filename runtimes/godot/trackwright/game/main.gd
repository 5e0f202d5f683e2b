extends Node3D
## The game: a race against AI rivals, or a drive about town if the level has no track.
##
## After "--", the command line takes --cars N, --laps N, --seed N and --autopilot.

const Autopilot := preload("autopilot.gd")
const Car := preload("car.gd")
const ChaseCamera := preload("chase_camera.gd")
const Controls := preload("controls.gd")
const Grain := preload("grain.gd")
const Hud := preload("hud.gd")
const Pilot := preload("pilot.gd")

const LIVERIES: Dictionary[String, Color] = {
	"Red": Color("e02a1e"),
	"Blue": Color("2a6fe0"),
	"Yellow": Color("f2c418"),
	"Green": Color("25a84a"),
	"Orange": Color("f07c14"),
	"Purple": Color("9450d8"),
	"Cyan": Color("22c0cc"),
	"White": Color("e8e8e8"),
}

## The player's included. A small grid takes fewer.
@export_range(1, 32) var cars: int = 6
## The seed draws each rival's competence between these.
@export_range(0.0, 1.0) var least_competence: float = 0.6
@export_range(0.0, 1.0) var most_competence: float = 1.0

var _autopilot: bool = false
var _own_car: Car

@onready var _level: TrackwrightLevel = $Level
@onready var _race: TrackwrightRace = $Race
@onready var _town: TrackwrightTown = $Town
@onready var _camera: ChaseCamera = $Camera
@onready var _hud: Hud = $Hud
@onready var _sun: DirectionalLight3D = $Sun


func _ready() -> void:
	var loaded: bool = _level.file and (_level.track or _level.track_data.is_empty())
	var fault: String = _read_command_line() if loaded else "The level could not be loaded."
	if fault:
		printerr(fault)
		get_tree().quit(2)
		return
	Controls.add_missing()
	Grain.add_to(_level)
	# A model's bends and bumps come sooner, so its physics needs shorter steps.
	Engine.physics_ticks_per_second = roundi(60.0 / _level.vehicle.seconds)
	Engine.max_physics_steps_per_frame = roundi(8.0 / _level.vehicle.seconds)
	_sun.directional_shadow_max_distance = 60.0 * _level.vehicle.width
	if _level.track:
		_line_up()
	else:
		_own_car = _add_car(0, null, not _autopilot)
		_town.obstacles.append(_own_car)
		_town.put_on_road(_own_car)
	_camera.follow(_own_car)
	_hud.watch(_own_car, _race)
	if _autopilot:
		add_child(Autopilot.new(_race, _town))


func _physics_process(_delta: float) -> void:
	if _own_car and not _level.track and _town.has_lost(_own_car):
		_town.put_on_road(_own_car)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"restart"):
		get_tree().reload_current_scene()
	elif event.is_action_pressed(&"respawn"):
		if _race.player:
			_race.player.respawn()
		elif not _level.track:
			_town.put_on_road(_own_car)


## Better rivals start further back, and the player last, with everybody to pass.
func _line_up() -> void:
	var rivals: int = cars if _autopilot else cars - 1
	var competences: Array[float] = []
	for number: int in rivals:
		var luck: float = TrackwrightChance.draw(_race.race_seed, number, -1, -1)
		competences.append(lerpf(least_competence, most_competence, luck))
	competences.sort()
	for number: int in cars:
		var racer: TrackwrightRacer = TrackwrightRacer.new()
		racer.race = _race
		racer.ai = number < rivals
		racer.competence = competences[number] if racer.ai else least_competence
		var livery: int = (number + 1) % cars
		_own_car = _add_car(livery, racer, not racer.ai)
		racer.title = LIVERIES.keys()[livery % LIVERIES.size()] if racer.ai else "You"
		if livery >= LIVERIES.size():
			racer.title += " %d" % ceili((livery + 1.0) / LIVERIES.size())
		if not racer.ai:
			_race.player = racer
	_race.start()


func _add_car(livery: int, racer: TrackwrightRacer, human: bool) -> Car:
	var car: Car = Car.new()
	car.vehicle = _level.vehicle
	car.colour = LIVERIES.values()[livery % LIVERIES.size()]
	var pilot: Pilot = Pilot.new()
	pilot.racer = racer
	pilot.human = human
	car.add_child(pilot)
	if racer:
		car.add_child(racer)
	add_child(car)
	return car


## The result is what is wrong with it, if anything.
func _read_command_line() -> String:
	var room: int = _level.track.grid.size() if _level.track else 32
	cars = mini(cars, room)
	var words: Array = Array(
		" ".join(OS.get_cmdline_user_args()).replace("=", " ").split(" ", false)
	)
	while words:
		var word: String = words.pop_front()
		if word == "--autopilot":
			_autopilot = true
			continue
		if word not in ["--cars", "--laps", "--seed"]:
			return "%s is not one of --autopilot, --cars N, --laps N and --seed N." % word
		var value: String = words.pop_front() if words else ""
		if not value.is_valid_int() or (word != "--seed" and value.to_int() < 1):
			return "%s needs a whole number%s." % [word, "" if word == "--seed" else " above 0"]
		match word:
			"--cars":
				cars = value.to_int()
			"--laps":
				_race.laps = value.to_int()
			"--seed":
				_race.race_seed = value.to_int()
	return "" if cars <= room else "The grid has room for %d cars, not %d." % [room, cars]
