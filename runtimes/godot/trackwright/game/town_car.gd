extends AnimatableBody3D
## A car of the town's traffic, which a TrackwrightTown moves.

const CarModel := preload("car_model.gd")
const COLOURS: Array[Color] = [
	Color.GAINSBORO, Color.SLATE_GRAY, Color.DARK_RED, Color.STEEL_BLUE, Color.TAN, Color.DIM_GRAY
]


func _ready() -> void:
	var vehicle: TrackwrightVehicle = TrackwrightVehicle.new()
	var model: CarModel = CarModel.new(vehicle, COLOURS[get_index() % COLOURS.size()], false)
	add_child(model)
	for hub: Vector3 in model.hubs():
		var wheel: Node3D = model.make_wheel()
		wheel.position = hub
		add_child(wheel)
