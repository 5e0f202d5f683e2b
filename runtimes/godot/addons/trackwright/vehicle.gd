@tool
class_name TrackwrightVehicle
extends RefCounted
## The car that a track was made for, in metres and seconds. The defaults are the touring car.

var length: float = 4.5
var width: float = 1.8
var wheelbase: float = 2.7
## The most that the tyres, the engine and the brakes give, in m/s².
var grip: float = 12.0
var acceleration: float = 6.0
var braking: float = 11.0
var top_speed: float = 70.0
## The front wheels' angle at full lock, in degrees.
var steering: float = 35.0
## The curvature of its tightest turn, in 1/m.
var lock: float
## The time scale: 1 for a full-size car, and 1/3 for a 1:10 model, where things happen sooner.
var seconds: float = 1.0


func _init(record: Dictionary = {}) -> void:
	for key: String in record:
		set(key, record[key])
	lock = tan(deg_to_rad(steering)) / wheelbase
	if length < 1.5:
		seconds = 1.0 / minf(roundf(sqrt(4.5 / length)), 12.0)
