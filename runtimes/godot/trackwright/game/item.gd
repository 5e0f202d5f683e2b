extends Node3D
## An item that spins, and is gone for a while once a car has taken it.

const SECONDS_AWAY: float = 3.0

@onready var _marker: TrackwrightMarker = get_parent()


func _ready() -> void:
	_marker.touched.connect(_on_touched)


func _physics_process(delta: float) -> void:
	rotate_y(2.0 * delta)


func _on_touched(_racer: Node) -> void:
	_show(false)
	get_tree().create_timer(SECONDS_AWAY, false, true).timeout.connect(_show.bind(true))


func _show(there: bool) -> void:
	visible = there
	_marker.active = there
