extends MeshInstance3D
## What a car looks like: a saloon, or an open-wheeler for a kart or a formula car. It faces +Z.
##
## Shapes are given in shares of the car's width (x and y) and of its length (z).

const MIRROR: Vector3 = Vector3(-1.0, 1.0, 1.0)

var _vehicle: TrackwrightVehicle
var _size: Vector3
var _radius: float
var _paint: StandardMaterial3D
var _dark: StandardMaterial3D = _material(Color(0.09, 0.09, 0.1))
var _white: StandardMaterial3D = _material(Color(0.85, 0.85, 0.85), 0.3)
var _tail: StandardMaterial3D = _material(Color(0.45, 0.02, 0.02))
var _flame: MeshInstance3D = MeshInstance3D.new()
## The shapes of the mesh in the making.
var _shapes: Dictionary[Material, SurfaceTool] = {}


## A car that is not for racing has no wing, and wheels that do not turn.
func _init(vehicle: TrackwrightVehicle, colour: Color, racing: bool = true) -> void:
	_vehicle = vehicle
	_size = Vector3(vehicle.width, vehicle.width, vehicle.length)
	_radius = minf(0.075 * vehicle.length, 0.19 * vehicle.width)
	_paint = _material(colour, 0.35)
	_tail.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	if racing and (vehicle.length < 1.8 * vehicle.width or vehicle.grip >= 20.0):
		_add_open_wheeler()
	else:
		_add_saloon(racing)
	mesh = _finish_mesh()
	var fire: StandardMaterial3D = _material(Color(1.0, 0.65, 0.15))
	fire.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	_add_loft(fire, [Vector4(-0.85, 0.01, 0.2, 0.21), Vector4(-0.5, 0.14, 0.12, 0.29)])
	_flame.mesh = _finish_mesh()
	_flame.visible = false
	add_child(_flame)


## Where the wheels' middles are at rest.
func hubs() -> Array[Vector3]:
	var found: Array[Vector3] = []
	for z: float in [0.5, -0.5]:
		for x: float in [0.42, -0.42]:
			found.append(Vector3(x * _vehicle.width, _radius, z * _vehicle.wheelbase))
	return found


func make_wheel() -> MeshInstance3D:
	var wheel: MeshInstance3D = MeshInstance3D.new()
	_add_wheel(Vector3.ZERO)
	wheel.mesh = _finish_mesh()
	return wheel


## Leans the body out of a bend of so many m/s², and works the lamps and the flame.
func show_motion(delta: float, sideways: float, braking: bool, boosted: bool) -> void:
	var lean: float = 0.035 * clampf(sideways / _vehicle.grip, -1.0, 1.0)
	rotation.z = lerpf(rotation.z, lean, minf(8.0 * delta, 1.0))
	_tail.albedo_color = Color(1.0, 0.1, 0.05) if braking else Color(0.45, 0.02, 0.02)
	_flame.visible = boosted


func _add_saloon(racing: bool) -> void:
	var body: Array[Vector4] = [
		Vector4(-0.5, 0.44, 0.17, 0.45),
		Vector4(-0.42, 0.48, 0.13, 0.48),
		Vector4(0.2, 0.48, 0.13, 0.46),
		Vector4(0.43, 0.47, 0.13, 0.39),
		Vector4(0.5, 0.4, 0.15, 0.31),
	]
	_add_loft(_paint, body, 0.92)
	var cabin: Array[Vector4] = [
		Vector4(-0.38, 0.42, 0.46, 0.47),
		Vector4(-0.22, 0.42, 0.46, 0.7),
		Vector4(0.05, 0.42, 0.45, 0.7),
		Vector4(0.22, 0.42, 0.45, 0.46),
	]
	_add_loft(_material(Color(0.1, 0.16, 0.22), 0.15), cabin, 0.8)
	_add_box(_paint, Vector3(0.0, 0.71, -0.085), Vector3(0.68, 0.025, 0.28))
	_add_box(_dark, Vector3(0.0, 0.19, -0.48), Vector3(0.7, 0.09, 0.05))
	for x: float in [-0.29, 0.29]:
		_add_box(_tail, Vector3(x, 0.37, -0.5), Vector3(0.22, 0.07, 0.008))
		_add_box(_white, Vector3(x * 0.9, 0.26, 0.5), Vector3(0.18, 0.06, 0.008))
	if racing:
		_add_box(_white, Vector3(0.0, 0.715, -0.085), Vector3(0.16, 0.025, 0.282))
		_add_wing(0.45, 0.6)
	else:
		for hub: Vector3 in hubs():
			_add_wheel(hub)


func _add_open_wheeler() -> void:
	var tub: Array[Vector4] = [
		Vector4(-0.46, 0.13, 0.08, 0.24),
		Vector4(-0.2, 0.2, 0.07, 0.33),
		Vector4(0.15, 0.18, 0.07, 0.27),
		Vector4(0.5, 0.08, 0.08, 0.14),
	]
	_add_loft(_paint, tub, 0.7)
	_add_loft(_paint, [Vector4(-0.18, 0.44, 0.07, 0.19), Vector4(0.16, 0.42, 0.07, 0.16)], 0.85)
	_add_box(_paint, Vector3(0.0, 0.09, 0.46), Vector3(0.92, 0.04, 0.08))
	_add_box(_tail, Vector3(0.0, 0.19, -0.46), Vector3(0.12, 0.06, 0.01))
	_add_loft(_dark, [Vector4(-0.14, 0.15, 0.3, 0.42), Vector4(-0.02, 0.15, 0.3, 0.4)], 0.8)
	var helmet: SphereMesh = SphereMesh.new()
	helmet.radius = 0.09 * _vehicle.width
	helmet.height = 2.0 * helmet.radius
	helmet.radial_segments = 12
	helmet.rings = 6
	_add(_white, helmet, Transform3D(Basis.IDENTITY, Vector3(0.0, 0.49, -0.07) * _size))
	if _vehicle.length > 1.8 * _vehicle.width:
		_add_wing(0.2, 0.46)
	else:
		_add_box(_dark, Vector3(0.0, 0.11, -0.47), Vector3(0.96, 0.06, 0.06))


func _add_wing(foot: float, top: float) -> void:
	_add_box(_dark, Vector3(0.0, top, -0.46), Vector3(0.88, 0.02, 0.07))
	for x: float in [-0.12, 0.12]:
		_add_box(_dark, Vector3(x, (foot + top) / 2.0, -0.45), Vector3(0.02, top - foot, 0.03))


func _add_wheel(hub: Vector3) -> void:
	for is_rim: bool in [false, true]:
		var disc: CylinderMesh = CylinderMesh.new()
		disc.top_radius = _radius * (0.6 if is_rim else 1.0)
		disc.bottom_radius = disc.top_radius
		disc.height = _vehicle.width * (0.18 if is_rim else 0.17)
		disc.radial_segments = 5 if is_rim else 16
		disc.rings = 0
		_add(_white if is_rim else _dark, disc, Transform3D(Basis(Vector3.BACK, PI / 2.0), hub))


## Each cut across it, from the back, is its z, its half width, its bottom and its top.
func _add_loft(material: Material, cuts: Array[Vector4], top_share: float = 1.0) -> void:
	var rings: Array[PackedVector3Array] = []
	for cut: Vector4 in cuts:
		var low: Vector3 = Vector3(cut.y, cut.z, cut.x) * _size
		var high: Vector3 = Vector3(cut.y * top_share, cut.w, cut.x) * _size
		rings.append(PackedVector3Array([low, high, high * MIRROR, low * MIRROR]))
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
	tool.index()
	_add(material, tool.commit(), Transform3D.IDENTITY)


func _add_box(material: Material, middle: Vector3, size: Vector3) -> void:
	var box: BoxMesh = BoxMesh.new()
	box.size = size * _size
	_add(material, box, Transform3D(Basis.IDENTITY, middle * _size))


func _add(material: Material, shape: Mesh, where: Transform3D) -> void:
	if material not in _shapes:
		_shapes[material] = SurfaceTool.new()
	_shapes[material].append_from(shape, 0, where)


func _finish_mesh() -> ArrayMesh:
	var made: ArrayMesh = ArrayMesh.new()
	for material: Material in _shapes:
		_shapes[material].set_material(material)
		_shapes[material].commit(made)
	_shapes.clear()
	return made


static func _material(colour: Color, roughness: float = 0.8) -> StandardMaterial3D:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = colour
	material.roughness = roughness
	return material
