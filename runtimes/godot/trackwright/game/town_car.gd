extends AnimatableBody3D
## A car of the town's traffic, which a TrackwrightTown moves.

const CarModel := preload("car_model.gd")
const COLOURS: Array[Color] = [
	Color.GAINSBORO, Color.SLATE_GRAY, Color.DARK_RED, Color.STEEL_BLUE, Color.TAN, Color.DIM_GRAY
]


func _ready() -> void:
	var colour: Color = COLOURS[get_index() % COLOURS.size()]
	add_child(CarModel.new(TrackwrightVehicle.new(), colour, false))
