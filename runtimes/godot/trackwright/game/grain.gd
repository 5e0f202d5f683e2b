extends RefCounted
## Mottles the plain colours of what cars drive on, so that the eye can tell their speed.


static func add_to(level: TrackwrightLevel) -> void:
	var noise: FastNoiseLite = FastNoiseLite.new()
	noise.frequency = 0.03
	noise.fractal_gain = 0.9
	var image: Image = noise.get_seamless_image(256, 256)
	image.convert(Image.FORMAT_RGB8)
	image.adjust_bcs(1.0, 0.22, 1.0)
	image.adjust_bcs(1.8, 1.0, 1.0)
	image.generate_mipmaps()
	var texture: ImageTexture = ImageTexture.create_from_image(image)
	for body: StaticBody3D in level.find_children("*", "StaticBody3D", true, false):
		var part: MeshInstance3D = body.get_parent() as MeshInstance3D
		if part and TrackwrightLevel.surface_of(body) in TrackwrightLevel.SURFACES:
			for index: int in part.mesh.get_surface_count():
				_mottle(part, index, texture, 8.0 * level.vehicle.width)


static func _mottle(part: MeshInstance3D, index: int, texture: Texture2D, size: float) -> void:
	var plain: StandardMaterial3D = part.get_active_material(index) as StandardMaterial3D
	if plain and plain.albedo_texture == null:
		var mottled: StandardMaterial3D = plain.duplicate()
		mottled.albedo_texture = texture
		mottled.texture_filter = BaseMaterial3D.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS_ANISOTROPIC
		mottled.uv1_triplanar = true
		mottled.uv1_scale = Vector3.ONE / size
		part.set_surface_override_material(index, mottled)
