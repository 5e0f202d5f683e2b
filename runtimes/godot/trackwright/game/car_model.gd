extends Node3D
## What a car looks like: a saloon, or an open-wheeler for a kart or a formula car. It faces +Z.
##
## Shapes are given in shares of the car's width (x and y) and of its length (z).

const DARK: Color = Color(0.07, 0.07, 0.08)
const GLASS: Color = Color(0.1, 0.16, 0.22)

var _vehicle: TrackwrightVehicle
var _open: bool
var _tail: StandardMaterial3D = _paint(Color(0.45, 0.02, 0.02))
var _flame: MeshInstance3D


func _init(vehicle: TrackwrightVehicle, colour: Color, racing: bool = true) -> void:
	_vehicle = vehicle
	_open = racing and (vehicle.length < 1.8 * vehicle.width or vehicle.grip >= 20.0)
	var paint: StandardMaterial3D = _paint(colour, 0.35)
	if _open:
		_build_open_wheeler(paint)
	else:
		_build_saloon(paint, racing)
	var fire: StandardMaterial3D = _paint(Color(1.0, 0.65, 0.15))
	fire.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	_flame = _loft(fire, [Vector4(-0.85, 0.01, 0.2, 0.21), Vector4(-0.5, 0.14, 0.12, 0.29)])
	_flame.visible = false


## Where the wheels' middles are at rest.
func hubs() -> Array[Vector3]:
	var found: Array[Vector3] = []
	for z: float in [0.5, -0.5]:
		for x: float in [0.42, -0.42]:
			found.append(Vector3(x * _vehicle.width, _radius(), z * _vehicle.wheelbase))
	return found


func make_wheel() -> Node3D:
	var wheel: Node3D = Node3D.new()
	wheel.add_child(_disc(_radius(), 0.17, 16, _paint(DARK)))
	wheel.add_child(_disc(0.6 * _radius(), 0.18, 5, _paint(Color.SILVER, 0.3)))
	return wheel


## Leans the body out of a bend of so many m/s², and works the lamps and the flame.
func show_motion(delta: float, sideways: float, braking: bool, boosted: bool) -> void:
	var lean: float = clampf(sideways / _vehicle.grip, -1.0, 1.0) * (0.015 if _open else 0.045)
	rotation.z = lerpf(rotation.z, lean, minf(8.0 * delta, 1.0))
	_tail.albedo_color = Color(1.0, 0.1, 0.05) if braking else Color(0.45, 0.02, 0.02)
	_flame.visible = boosted


func _build_saloon(paint: Material, racing: bool) -> void:
	var body: Array[Vector4] = [
		Vector4(-0.5, 0.44, 0.17, 0.45),
		Vector4(-0.42, 0.49, 0.11, 0.48),
		Vector4(0.2, 0.49, 0.11, 0.46),
		Vector4(0.43, 0.47, 0.11, 0.39),
		Vector4(0.5, 0.4, 0.13, 0.31),
	]
	_loft(paint, body, 0.92)
	var cabin: Array[Vector4] = [
		Vector4(-0.38, 0.42, 0.46, 0.47),
		Vector4(-0.22, 0.42, 0.46, 0.7),
		Vector4(0.05, 0.42, 0.45, 0.7),
		Vector4(0.22, 0.42, 0.45, 0.46),
	]
	_loft(_paint(GLASS, 0.15), cabin, 0.8)
	_box(paint, Vector3(0.0, 0.71, -0.085), Vector3(0.68, 0.025, 0.28))
	_box(_paint(DARK), Vector3(0.0, 0.17, -0.48), Vector3(0.84, 0.1, 0.05))
	_tail.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	for x: float in [-0.29, 0.29]:
		_box(_tail, Vector3(x, 0.37, -0.5), Vector3(0.22, 0.07, 0.008))
		_box(_paint(Color.LIGHT_YELLOW), Vector3(x * 0.9, 0.26, 0.5), Vector3(0.18, 0.06, 0.008))
	if racing:
		_box(_paint(Color.WHITE_SMOKE), Vector3(0.0, 0.715, -0.085), Vector3(0.16, 0.025, 0.282))
		_add_wing(0.45, 0.6)


func _build_open_wheeler(paint: Material) -> void:
	var tub: Array[Vector4] = [
		Vector4(-0.46, 0.13, 0.07, 0.24),
		Vector4(-0.2, 0.2, 0.05, 0.33),
		Vector4(0.15, 0.18, 0.05, 0.27),
		Vector4(0.5, 0.08, 0.06, 0.12),
	]
	_loft(paint, tub, 0.7)
	_loft(paint, [Vector4(-0.18, 0.44, 0.05, 0.17), Vector4(0.16, 0.42, 0.05, 0.14)], 0.85)
	_box(paint, Vector3(0.0, 0.07, 0.46), Vector3(0.92, 0.04, 0.08))
	_box(_tail, Vector3(0.0, 0.17, -0.46), Vector3(0.12, 0.06, 0.01))
	_loft(_paint(DARK), [Vector4(-0.14, 0.15, 0.3, 0.42), Vector4(-0.02, 0.15, 0.3, 0.4)], 0.8)
	var helmet: SphereMesh = SphereMesh.new()
	helmet.radius = 0.09 * _vehicle.width
	helmet.height = 2.0 * helmet.radius
	helmet.radial_segments = 12
	helmet.rings = 6
	_add(helmet, _paint(Color.WHITE_SMOKE, 0.3)).position = Vector3(0.0, 0.49, -0.07) * _size()
	if _vehicle.length > 1.8 * _vehicle.width:
		_add_wing(0.2, 0.46)
	else:
		_box(_paint(DARK), Vector3(0.0, 0.09, -0.47), Vector3(0.96, 0.07, 0.06))


func _add_wing(foot: float, top: float) -> void:
	_box(_paint(DARK), Vector3(0.0, top, -0.46), Vector3(0.88, 0.02, 0.07))
	for x: float in [-0.12, 0.12]:
		_box(_paint(DARK), Vector3(x, (foot + top) / 2.0, -0.45), Vector3(0.02, top - foot, 0.03))


## Each cut across it, from the back, is its z, its half width, its bottom and its top.
func _loft(material: Material, cuts: Array[Vector4], top_share: float = 1.0) -> MeshInstance3D:
	var rings: Array[PackedVector3Array] = []
	for cut: Vector4 in cuts:
		var low: Vector3 = Vector3(cut.y, cut.z, cut.x) * _size()
		var high: Vector3 = Vector3(cut.y * top_share, cut.w, cut.x) * _size()
		rings.append(
			PackedVector3Array([low, high, high * Vector3(-1, 1, 1), low * Vector3(-1, 1, 1)])
		)
	var tool: SurfaceTool = SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	tool.set_smooth_group(-1)
	for index: int in rings.size() - 1:
		var back: PackedVector3Array = rings[index]
		var front: PackedVector3Array = rings[index + 1]
		for side: int in 4:
			tool.add_triangle_fan([back[side], back[side - 1], front[side - 1], front[side]])
	tool.add_triangle_fan(rings[0])
	rings[-1].reverse()
	tool.add_triangle_fan(rings[-1])
	tool.generate_normals()
	return _add(tool.commit(), material)


func _box(material: Material, middle: Vector3, size: Vector3) -> void:
	var mesh: BoxMesh = BoxMesh.new()
	mesh.size = size * _size()
	_add(mesh, material).position = middle * _size()


func _disc(radius: float, width: float, sides: int, material: Material) -> MeshInstance3D:
	var mesh: CylinderMesh = CylinderMesh.new()
	mesh.top_radius = radius
	mesh.bottom_radius = radius
	mesh.height = width * _vehicle.width
	mesh.radial_segments = sides
	mesh.rings = 0
	mesh.material = material
	var disc: MeshInstance3D = MeshInstance3D.new()
	disc.mesh = mesh
	disc.rotation.z = PI / 2.0
	return disc


func _add(mesh: Mesh, material: Material) -> MeshInstance3D:
	var part: MeshInstance3D = MeshInstance3D.new()
	part.mesh = mesh
	part.material_override = material
	add_child(part)
	return part


func _size() -> Vector3:
	return Vector3(_vehicle.width, _vehicle.width, _vehicle.length)


func _radius() -> float:
	return minf(0.075 * _vehicle.length, 0.19 * _vehicle.width)


static func _paint(colour: Color, roughness: float = 0.8) -> StandardMaterial3D:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = colour
	material.roughness = roughness
	return material
