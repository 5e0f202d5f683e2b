class_name TrackwrightPasses
extends RefCounted
## Tells a [TrackwrightRace] when one car has got by another.
##
## Getting away from the grid sooner is no pass. Nor is lapping a car, taking a shorter way, or
## going by a car that has left the road or has just respawned.

const LAUNCH_SECONDS: float = 5.0
const HOLD_SECONDS: float = 2.0

var _vehicle: TrackwrightVehicle
var _last_look: float = 0.0
## For two cars' numbers, the lower first: the number of the one that is known to lead.
var _leaders: Dictionary[Vector2i, int] = {}
## For the same pairs: the time at which the other car drew level.
var _level_since: Dictionary[Vector2i, float] = {}


func _init(vehicle: TrackwrightVehicle) -> void:
	_vehicle = vehicle


## The passes completed since the last look, each as the passer and the passed.
func look(time: float, standings: Array[TrackwrightRacer]) -> Array[Array]:
	var found: Array[Array] = []
	if time - _last_look < 0.2 * _vehicle.seconds:
		return found
	_last_look = time
	for index: int in standings.size():
		for behind: TrackwrightRacer in standings.slice(index + 1):
			if _has_passed(time, standings[index], behind):
				found.append([standings[index], behind])
	return found


func _has_passed(time: float, ahead: TrackwrightRacer, behind: TrackwrightRacer) -> bool:
	var pair: Vector2i = Vector2i(
		mini(ahead.number, behind.number), maxi(ahead.number, behind.number)
	)
	if (
		_leaders.get(pair) != behind.number
		or not (_is_racing(time, ahead) and _is_racing(time, behind))
	):
		_settle(pair, ahead)
		return false
	if not _level_since.has(pair):
		if ahead.point.distance_to(behind.point) > 2.0 * _vehicle.length + 2.0 * _vehicle.width:
			_settle(pair, ahead)
			return false
		_level_since[pair] = time
	var clear: bool = ahead.tracker.progress - behind.tracker.progress > _vehicle.length
	if clear and time - _level_since[pair] > HOLD_SECONDS * _vehicle.seconds:
		_settle(pair, ahead)
		return true
	return false


func _settle(pair: Vector2i, leader: TrackwrightRacer) -> void:
	_leaders[pair] = leader.number
	_level_since.erase(pair)


func _is_racing(time: float, racer: TrackwrightRacer) -> bool:
	var launched: bool = time - racer.placed_at > LAUNCH_SECONDS * _vehicle.seconds
	return launched and not racer.tracker.off_track and not racer.has_finished()
