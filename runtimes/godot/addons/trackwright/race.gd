class_name TrackwrightRace
extends Node
## A race on a level's track: the grid, the countdown, the standings and the results.
##
## Each car takes part through a [TrackwrightRacer].

## Once for each second before the start, with the seconds left.
signal counted_down(seconds: int)
signal started
## [member standings] has a new order.
signal standings_changed
## One car has got by another, on the road and for a place, and has stayed ahead.
signal passed(racer: TrackwrightRacer, other: TrackwrightRacer)
## Every car has finished.
signal ended

## AI drivers think once in so many seconds, or more often in a model.
const THINKING: float = 0.05

@export var level: TrackwrightLevel
## A sprint is one run, whatever this is.
@export_range(1, 100, 1, "or_greater") var laps: int = 3
@export_range(0, 10, 1, "suffix:s") var countdown: int = 3
## Decides the forks of chance.
@export var race_seed: int = 0
## Whether to call [method start] in the first physics frame.
@export var autostart: bool = true
## The racer whose lead opens the forks of mode "lead". With none, it is whoever leads.
@export var player: TrackwrightRacer
## Its cars and the racers watch out for each other, unless the track ignores traffic.
@export var town: TrackwrightTown

## In the order of the grid. Racers join it as they enter the tree.
var racers: Array[TrackwrightRacer] = []
## The leader first.
var standings: Array[TrackwrightRacer] = []
## Seconds since the start, and negative before it.
var time: float = -INF
## By a fork's node id, whether AI drivers take its branch. It is for forks of mode "lever".
var levers: Dictionary[int, bool] = {}

var _passes: TrackwrightPasses
var _ended: bool = false
var _since_advice: float = 0.0


func _init() -> void:
	process_physics_priority = -1  # Cars then act on this frame's advice.


func _physics_process(delta: float) -> void:
	if time == -INF:
		if autostart:
			autostart = false
			start()
		return
	var before: float = time
	time += delta
	if time < 0.0:
		if ceili(-time) != ceili(-before):
			counted_down.emit(ceili(-time))
		return
	if before < 0.0:
		time = 0.0
		started.emit()
	for racer: TrackwrightRacer in standings.duplicate():
		racer.track_car(delta)
	_rank()
	_since_advice += delta
	if _since_advice > THINKING * level.vehicle.seconds - delta / 2.0:
		_advise(_since_advice)
		_since_advice = 0.0
	for pair: Array in _passes.look(time, standings):
		passed.emit(pair[0], pair[1])
	if not _ended and standings and standings[-1].has_finished():
		_ended = true
		ended.emit()


## Puts the racers on the grid and begins the countdown. Call it again for a new race.
func start() -> void:
	if level == null or level.track == null:
		push_error("%s needs a TrackwrightLevel that has a track." % get_path())
		return
	var grid: Array[TrackwrightTrack.Pose] = level.track.grid
	if racers.size() > grid.size():
		push_error("The grid has room for %d cars, not %d." % [grid.size(), racers.size()])
		return
	time = -maxf(countdown, 1e-6)
	_ended = false
	_passes = TrackwrightPasses.new(level.vehicle)
	standings = racers.duplicate()
	# A sprint's grid stands after its start, so a small field takes the last slots.
	var pole: int = 0 if level.track.closed else grid.size() - racers.size()
	for number: int in racers.size():
		racers[number].line_up(number, grid[pole + number])
	_meet_traffic()
	standings_changed.emit()
	if countdown > 0:
		counted_down.emit(countdown)


## A [TrackwrightRacer] calls this itself. One that enters after the start waits for the next.
func enter(racer: TrackwrightRacer) -> void:
	racers.append(racer)


func withdraw(racer: TrackwrightRacer) -> void:
	racers.erase(racer)
	standings.erase(racer)


func has_started() -> bool:
	return time >= 0.0


## The leader first, each with the keys of [code]trackwright race --json[/code].
func results() -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	for racer: TrackwrightRacer in standings:
		var lap_times: Array[float] = []
		for each: float in racer.tracker.lap_times:
			lap_times.append(snappedf(each, 0.0001))
		var result: Dictionary = {
			"car": racer.number,
			"place": racer.place,
			"finished": racer.has_finished(),
			"time": null,
			"lap_times": lap_times,
			"best_lap": lap_times.min(),
			"gap": null,
			"resets": racer.resets,
			"routes": racer.routes,
			"competence": null,
		}
		if racer.has_finished():
			result.time = snappedf(racer.tracker.finish_time, 0.0001)
			result.gap = snappedf(
				racer.tracker.finish_time - standings[0].tracker.finish_time, 0.0001
			)
		if racer.ai:
			result.competence = racer.competence
		found.append(result)
	return found


func _rank() -> void:
	var trackers: Array[TrackwrightTracker] = []
	var owners: Dictionary[TrackwrightTracker, TrackwrightRacer] = {}
	for racer: TrackwrightRacer in standings:
		trackers.append(racer.tracker)
		owners[racer.tracker] = racer
	var order: Array[TrackwrightRacer] = []
	for tracker: TrackwrightTracker in TrackwrightTracker.standings(trackers):
		order.append(owners[tracker])
	standings = order
	var moved: Array[TrackwrightRacer] = []
	for index: int in order.size():
		if order[index].place != index + 1:
			order[index].place = index + 1
			moved.append(order[index])
	for racer: TrackwrightRacer in moved:
		racer.place_changed.emit(racer.place)
	if moved:
		standings_changed.emit()


func _advise(delta: float) -> void:
	if standings.is_empty():
		return
	_meet_traffic()
	var cars: Dictionary[TrackwrightRacer, Dictionary] = {}
	for racer: TrackwrightRacer in standings:
		if level.track.closed or not racer.has_finished():
			cars[racer] = {"point": racer.point, "speed": racer.velocity.length()}
			if racer.ai:
				cars[racer]["competence"] = racer.competence
	var chased: TrackwrightRacer = player if is_instance_valid(player) else null
	var lead: float = (chased if chased in standings else standings[0]).tracker.progress
	for racer: TrackwrightRacer in standings:
		if racer.ai or racer.has_finished():
			var others: Array[Dictionary] = _town_cars_near(racer)
			for other: TrackwrightRacer in cars:
				if other != racer:
					others.append(cars[other])
			racer.advise(delta, others, lead - racer.tracker.progress)


## Whatever the track says, a car that has left it may run into the town's. One that has just
## respawned passes through them, or a jam would only hold it again.
func _meet_traffic() -> void:
	if town:
		var ignored: bool = level.track_data.get("traffic", "ignore") == "ignore"
		for racer: TrackwrightRacer in standings:
			var respawned: bool = racer.resets > 0 and time - racer.placed_at < 4.0
			town.heed(racer.car, (racer.tracker.off_track or not ignored) and not respawned)


func _town_cars_near(racer: TrackwrightRacer) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	if town and town.traffic and racer.car in town.obstacles:
		var sight: float = 30.0 + racer.velocity.length_squared() / level.vehicle.braking
		for car: TrackwrightTraffic.TownCar in town.traffic.cars:
			if not car.away and car.point.distance_to(racer.point) < sight:
				var along: float = car.forward.dot(racer.velocity.normalized())
				found.append({"point": car.point, "speed": car.speed * maxf(along, 0.0)})
	return found
