# Loads the scenes that jobs.json lists, drops bodies into them, and writes what Godot makes of them to results.json.
extends SceneTree

const BODY_SIZE = 6.0
const TICK_COUNT = 120


func _initialize():
	await process_frame
	var results = []
	var bodies = []
	for job in JSON.parse_string(FileAccess.get_file_as_string("res://jobs.json")):
		var viewport = SubViewport.new()
		var scene = load(job.scene).instantiate()
		viewport.add_child(scene)
		root.add_child(viewport)
		var result = {"layers": [], "nodes": {}, "rest_heights": []}
		describe_node(scene, scene, result)
		results.append(result)
		for point in job.drop_points:
			bodies.append([add_body(viewport, Vector2(point[0], point[1])), result])
		if job.drop_points.is_empty():
			viewport.free()
	for tick in TICK_COUNT:
		await physics_frame
	for entry in bodies:
		var body = entry[0]
		entry[1].rest_heights.append(body.position.y + BODY_SIZE / 2 if body.linear_velocity.length() < 1 else null)
	FileAccess.open("res://results.json", FileAccess.WRITE).store_string(JSON.stringify(results))
	quit()


func add_body(parent, position):
	var shape = CollisionShape2D.new()
	shape.shape = RectangleShape2D.new()
	shape.shape.size = Vector2.ONE * BODY_SIZE
	var body = RigidBody2D.new()
	body.position = position
	body.lock_rotation = true
	body.add_child(shape)
	parent.add_child(body)
	return body


func describe_node(node, scene, result):
	var metadata = {}
	for key in node.get_meta_list():
		var value = node.get_meta(key)
		if value is NodePath and not value.is_empty():
			value = "-> %s" % scene.get_path_to(node.get_node(value))
		metadata[key] = value
	var position = node.get_global_transform().origin
	result.nodes[str(scene.get_path_to(node))] = {
		"class": node.get_class(),
		"scene": node.scene_file_path,
		"position": [position.x, position.y],
		"metadata": metadata,
	}
	if node is TileMapLayer and node.owner == scene:
		result.layers.append(describe_layer(node))
	if node is Parallax2D:
		# A camera that is centered on the origin sets this offset. Afterwards the shift is removed, for the cells' positions.
		node.screen_offset = Vector2(-576, -324)
		result.nodes[str(scene.get_path_to(node))]["shift"] = [node.position.x, node.position.y]
		node.scroll_scale = Vector2.ONE
		node.scroll_offset = Vector2.ZERO
		node.screen_offset = Vector2.ZERO
	for child in node.get_children():
		describe_node(child, scene, result)


# `cells` has five floats for each cell: its coordinates, the index of its tile, and its global position.
func describe_layer(layer):
	var cells = PackedFloat32Array()
	var tiles = []
	var indices = {}
	for cell in layer.get_used_cells():
		var coordinates = layer.get_cell_atlas_coords(cell)
		var key = Vector4i(layer.get_cell_source_id(cell), coordinates.x, coordinates.y, layer.get_cell_alternative_tile(cell))
		if key not in indices:
			indices[key] = tiles.size()
			tiles.append(describe_tile(layer, cell))
		var position = layer.to_global(layer.map_to_local(cell))
		cells.append_array([cell.x, cell.y, indices[key], position.x, position.y])
	return {"tiles": tiles, "cells": Marshalls.raw_to_base64(cells.to_byte_array()) if cells else ""}


func describe_tile(layer, cell):
	var source = layer.tile_set.get_source(layer.get_cell_source_id(cell))
	var coordinates = layer.get_cell_atlas_coords(cell)
	var data = layer.get_cell_tile_data(cell)
	var frames = []
	for frame in source.get_tile_animation_frames_count(coordinates):
		var region = source.get_tile_texture_region(coordinates, frame)
		var seconds = source.get_tile_animation_frame_duration(coordinates, frame)
		frames.append({"origin": [region.position.x, region.position.y], "seconds": seconds})
	var custom_data = {}
	for index in layer.tile_set.get_custom_data_layers_count():
		custom_data[layer.tile_set.get_custom_data_layer_name(index)] = data.get_custom_data_by_layer_id(index)
	return {
		"texture": ProjectSettings.globalize_path(source.texture.resource_path),
		"size": [source.texture_region_size.x, source.texture_region_size.y],
		"frames": frames,
		"texture_origin": [data.texture_origin.x, data.texture_origin.y],
		"flip_h": data.flip_h != layer.is_cell_flipped_h(cell),
		"flip_v": data.flip_v != layer.is_cell_flipped_v(cell),
		"transpose": data.transpose != layer.is_cell_transposed(cell),
		"custom_data": custom_data,
	}
