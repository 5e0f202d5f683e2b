extends SceneTree
## What the scripts that play the game share: keys, a gamepad, and a line of what they saw.

var seen := {}
var car: VehicleBody3D


func _initialize() -> void:
	change_scene_to_file("res://trackwright/game/main.tscn")
	await scene_changed
	car = current_scene.find_children("*", "VehicleBody3D", true, false)[-1]
	await play()
	print(JSON.stringify(seen))
	quit()


func play() -> void:
	await wait(0.0)


func wait(seconds: float) -> void:
	await create_timer(seconds, false, true).timeout


func key(code: Key, pressed: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = code
	event.pressed = pressed
	Input.parse_input_event(event)


func hold(code: Key, seconds: float) -> void:
	key(code, true)
	await wait(seconds)
	key(code, false)


func tilt(axis: JoyAxis, value: float) -> void:
	var event := InputEventJoypadMotion.new()
	event.axis = axis
	event.axis_value = value
	Input.parse_input_event(event)


func label(title: String) -> Label:
	return current_scene.get_node("Hud").get_node("%" + title)


## Facing east, with Blender's x and y.
func put(x: float, y: float, height: float, speed := 0.0, roll := 0.0) -> void:
	var basis := Basis(Vector3.UP, PI / 2.0) * Basis(Vector3.BACK, roll)
	current_scene.get_node("Level").put(car, Transform3D(basis, Vector3(x, height, -y)))
	car.linear_velocity = Vector3.RIGHT * speed
