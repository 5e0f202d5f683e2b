"""Blender's own edits, and Reverse, leave each surface, span and barrier where it is."""

from support import blender
from support.blender import bpy, ops, select
from support.tracks import ring, with_branch, with_node
from trackwright import Level


def add():
    track = with_branch(ring(12, 200.0), 2, [(60, 120), (-60, 120)], 6)
    for id_ in (8, 9, 14):
        track = with_node(track, id_, span="bridge", barrier="left")
    blender.add(Level((track,)))


def marks():
    nodes = blender.level().track().nodes
    return {(x.id, x.next): x.barrier for x in nodes if x.span == "bridge"}


def test_mirroring_swaps_a_barriers_side_once():
    add()
    select(*range(1, 15))
    bpy.ops.transform.mirror(constraint_axis=(True, False, False))
    bpy.context.view_layer.update()
    assert marks() == dict.fromkeys([(8, 9), (9, 10), (14, 6)], "right")
    ops.insert_node()
    assert list(marks().values()) == ["right"] * 6


def test_deleting_a_node_of_a_bridge_leaves_the_bridge():
    add()
    bpy.data.objects.remove(blender.markers()[9])
    assert marks() == {(8, 10): "left", (14, 6): "left"}


def test_reversing_keeps_a_bridge_at_the_end_of_a_branch():
    add()
    ops.reverse_track()
    assert marks() == dict.fromkeys([(9, 8), (10, 9), (15, 14)], "right")
    assert blender.level().track().nodes[5].branch.to == 15
