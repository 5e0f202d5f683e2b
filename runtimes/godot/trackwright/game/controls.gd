extends RefCounted
## The keys and the gamepad. An action that the project's Input Map already has is left as it is.


static func add_missing() -> void:
	_add(&"accelerate", [KEY_UP, KEY_W], JOY_BUTTON_A, JOY_AXIS_TRIGGER_RIGHT, 1.0)
	_add(&"brake", [KEY_DOWN, KEY_S], JOY_BUTTON_B, JOY_AXIS_TRIGGER_LEFT, 1.0)
	_add(&"steer_left", [KEY_LEFT, KEY_A], JOY_BUTTON_DPAD_LEFT, JOY_AXIS_LEFT_X, -1.0)
	_add(&"steer_right", [KEY_RIGHT, KEY_D], JOY_BUTTON_DPAD_RIGHT, JOY_AXIS_LEFT_X, 1.0)
	_add(&"respawn", [KEY_R], JOY_BUTTON_Y)
	_add(&"restart", [KEY_ENTER, KEY_KP_ENTER], JOY_BUTTON_START)


static func _add(
	action: StringName,
	keys: Array[Key],
	button: JoyButton,
	axis: JoyAxis = JOY_AXIS_INVALID,
	way: float = 0.0
) -> void:
	if InputMap.has_action(action):
		return
	InputMap.add_action(action, 0.15)
	for key: Key in keys:
		var press: InputEventKey = InputEventKey.new()
		press.physical_keycode = key
		_bind(action, press)
	var push: InputEventJoypadButton = InputEventJoypadButton.new()
	push.button_index = button
	_bind(action, push)
	if axis != JOY_AXIS_INVALID:
		var tilt: InputEventJoypadMotion = InputEventJoypadMotion.new()
		tilt.axis = axis
		tilt.axis_value = way
		_bind(action, tilt)


static func _bind(action: StringName, event: InputEvent) -> void:
	event.device = -1  # Any.
	InputMap.action_add_event(action, event)
