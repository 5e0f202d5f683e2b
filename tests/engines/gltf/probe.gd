extends SceneTree
## Prints what a plain import made of names.glb, and what lies under each sector of level.json.


func _initialize() -> void:
	root.add_child((load("res://level.glb") as PackedScene).instantiate())
	await physics_frame
	await physics_frame
	var level: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://level.json"))
	var hits := []
	for sector: Dictionary in level.tracks[0].derived.sectors:
		var middle := Vector3.ZERO
		for corner: Array in sector.corners:
			middle += Vector3(corner[0], corner[1], corner[2]) / 4.0
		var ray := PhysicsRayQueryParameters3D.create(middle + Vector3.UP, middle + Vector3.DOWN)
		var hit := root.world_3d.direct_space_state.intersect_ray(ray)
		var extras: Dictionary = hit.collider.get_parent().get_meta("extras")
		hits.append([hit.position.y - middle.y, extras.surface])
	var names := (load("res://names.glb") as PackedScene).instantiate()
	var nodes := []
	for node in names.get_children():
		var material: BaseMaterial3D = node.mesh.surface_get_material(0)
		var children := node.get_children().map(func(each: Node) -> String: return each.get_class())
		nodes.append([node.get_class(), children, material.transparency])
	names.free()
	print(JSON.stringify({"hits": hits, "nodes": nodes}))
	quit()
