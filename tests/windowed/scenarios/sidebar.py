"""The window is 1,000 pixels high, and has Blender's default layout."""

import bpy
from playtest import add_track

LEVEL = {"Problems", "export_game"}
TRACK = {*LEVEL, "fit_terrain", "playtest", "bake_race"}
TOWN = {*LEVEL, "fit_terrain", "bake_traffic"}


def watch_headers(stage):
    """The label and the buttons of each header, as they are drawn."""
    addon, seen = stage.module("addon"), []

    def watch(cls, draw):
        def watched(self, context):
            draw(self, context)
            seen.append(f"{cls.bl_label} {self.layout.introspect()}")

        cls.draw_header_preset = watched

    for cls in addon._classes(addon._modules()):
        if hasattr(cls, "draw_header_preset"):
            watch(cls, cls.draw_header_preset)
    return seen


def overflow(stage):
    """The pixels by which the sidebar can scroll."""
    region = stage.region("UI")
    with bpy.context.temp_override(window=stage.window, area=stage.area, region=region):
        if bpy.ops.view2d.scroll_down.poll():
            bpy.ops.view2d.scroll_down(page=True)
    return round(-region.view2d.region_to_view(0, 0)[1]) - region.height


def scenario_every_step_stays_in_view(stage):
    ops, parts, objects = bpy.ops.trackwright, stage.module("addon.scene.parts"), bpy.data.objects
    problems, seen = stage.module("addon.scene.problems").problems, watch_headers(stage)

    def check(steps, *selection):
        with stage.viewport():
            parts.select(bpy.context, selection)
        seen.clear()
        stage.region("UI").tag_redraw()
        yield from stage.wait(3)
        assert {x for x in TRACK | TOWN if x in "".join(seen)} == steps
        assert overflow(stage) == 0, selection

    # Export's header becomes the sidebar's last line, so all is in view if nothing can scroll.
    bpy.types.TRACKWRIGHT_PT_export.bl_options = {"DEFAULT_CLOSED"}
    yield from stage.open_panels("TRACKWRIGHT_PT_track")
    bpy.utils.unregister_class(bpy.types.TRACKWRIGHT_PT_overlay)
    assert stage.window.height == 1000
    yield from check(set())

    with stage.viewport():
        ops.city_grid(columns=2, rows=1, control="light")
        ops.bake_traffic(cars=2, seconds=1)
    yield from check(TOWN, objects["Roads 002"])

    add_track(stage)
    bpy.context.scene.trackwright_race.cars = 1
    fork = objects["Quay 001"]
    yield from check(TRACK, fork)
    yield from stage.button("trackwright.use_tool")
    region = stage.region("UI")
    assert region.y + region.height - stage.mouse[1] < 80, "the track's panel is still the first"
    with stage.viewport():
        ops.bake_race()
        ops.playtest(races=1)
        _, result = stage.module("addon.operators.playtest").active_result(bpy.context)
    assert result.playtest.findings[0].cut.fix.label
    yield from check(TRACK, fork)

    # All at once: a fork, a finding, and two warnings that things are outdated.
    with stage.viewport():
        ops.fork_branch(location=(6000, -4000, 0))
        bpy.context.view_layer.objects.active.trackwright_node.next = 2
    yield from check(TRACK, fork)
    yield from stage.photograph("sidebar-finding.png")
    with stage.viewport():
        ops.add_markers(kind="boost")
        marker = bpy.context.view_layer.objects.active
    marker.location.y = -90000
    yield from check(TRACK, marker)
    objects["Quay 004"].trackwright_node.span = "jump"
    yield from check(TRACK, fork)
    assert {x.diagnostic.severity for x in problems(bpy.context.scene)} == {"warning"}
    yield from stage.photograph("sidebar-warnings.png")
    objects["Quay 005"].trackwright_node.next = 99
    yield from check(TRACK, fork)
    assert len(problems(bpy.context.scene)) > 1
    yield from stage.photograph("sidebar-errors.png")

    bpy.ops.wm.open_mainfile(filepath="sample.blend", load_ui=False)
    yield from stage.wait()
    nodes, waypoints = (list(filter(x.is_marker, bpy.data.objects)) for x in parts.KINDS)
    yield from check(TRACK, next(x for x in nodes if x.trackwright_node.branch.to >= 0))
    yield from check({*TOWN, "bake_race"}, waypoints[0])

    bpy.context.preferences.view.ui_scale = 1.5
    yield from stage.wait(4)
    assert overflow(stage) > 0, "the measure can fail"
