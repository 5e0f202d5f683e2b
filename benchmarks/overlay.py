"""How much the overlay adds to moving a node.

Spa is imported into the `bpy` wheel, with every overlay part on. The yardstick moves a node and
runs Blender's own view-layer update, with the add-on's handlers taken out.

A move from a script does the same with the handlers in, and then gets all the overlay's arrays
and the diagnostics. So it finds the speeds of the whole racing line again.

A step of a drag gets the overlay's arrays and the Problems panel's list, while the add-on is told
that an operator holds the mouse. The speeds and the diagnostics then wait for the drag to end.

Uploading to the GPU is not included. Those two are timed with only Spa in the file, since Blender's
own update slows down with every other object. For ten times the nodes, a second scene then gets a
Spa that is scaled by ten and resampled to the same spacing.
"""

import itertools
import sys
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from measure import Figure, Job, best_times, circuit_path, report, without_handlers

from throwaway import installed, start_blender

bpy = start_blender()
live, overlay = installed("addon.scene.live"), installed("addon.viewport.overlay")
drags, problems = installed("addon.scene.drags"), installed("addon.scene.problems").problems
TRACK = installed("addon.scene.parts").TRACK


def jobs(track: Any) -> tuple[Job, Job, Job]:
    """Two moves each: with Blender alone, from a script, and in a drag."""
    scene = bpy.data.scenes.new(track.name)
    layer, level = scene.view_layers[0], installed("core.level").Level((track,))
    (part,) = installed("addon.scene.writer").add_level(scene, level)
    node, steps = part.objects[len(track.nodes) // 2], itertools.cycle((0.2, -0.2))

    def move() -> None:
        node.location.x += next(steps)
        layer.update()

    def alone() -> None:
        with without_handlers(bpy):
            move()
            move()

    def with_overlay() -> None:
        with bpy.context.temp_override(scene=scene, view_layer=layer):
            for _ in range(2):
                before = live.view_of(scene, part, TRACK)
                move()
                drawn = list(overlay.drawings(bpy.context))
                view = live.view_of(scene, part, TRACK)
                if view is before or not drawn or view.compiled.diagnostics is None:
                    raise RuntimeError("The overlay did not follow the move.")

    def dragged() -> None:
        with (
            bpy.context.temp_override(scene=scene, view_layer=layer),
            patch.object(drags, "is_held", lambda: True),
        ):
            for _ in range(2):
                before = live.view_of(scene, part, TRACK)
                move()
                drawn, found = list(overlay.drawings(bpy.context)), problems(scene)
                if live.view_of(scene, part, TRACK) is before or not drawn or found is None:
                    raise RuntimeError("The overlay did not follow the drag.")

    layer.update()
    with_overlay()
    return alone, with_overlay, dragged


def main() -> int:
    spa = installed("core.formats").load(circuit_path("Spa")).track()
    nodes = [replace(n, position=tuple(10.0 * each for each in n.position)) for n in spa.nodes]
    large = installed("core.track.reshape").resample(
        replace(spa, name="Large", nodes=tuple(nodes)),
        [node.id for node in nodes],
        5.0,
        itertools.count(10_000),
    )
    on_spa = jobs(spa)
    alone, fresh, dragged = (each / 2.0 for each in best_times(*on_spa, repeats=50))
    small, big = (each / 2.0 for each in best_times(on_spa[1], jobs(large)[1], repeats=15))
    return report(
        [
            Figure(
                "A step of a drag, over Blender's own update",
                dragged / alone,
                f"{dragged * 1e3:.1f} ms against {alone * 1e3:.2f} ms",
                at_most=4.0,
            ),
            Figure(
                "A move from a script, with fresh speeds and diagnostics, over the same update",
                fresh / alone,
                f"{fresh * 1e3:.1f} ms against {alone * 1e3:.2f} ms",
                at_most=4.0,
            ),
            Figure(
                "The same at ten times the nodes, over Spa",
                big / small,
                f"{big * 1e3:.0f} ms for {len(large.nodes):,} nodes",
                at_most=12.0,
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
