"""How much the overlay adds to moving a node.

Spa is imported into the `bpy` wheel, with every overlay part on. One job moves a node and runs
Blender's own view-layer update, with the add-on's handler taken out. The other does the same with
the handler in, and then gets all the overlay's arrays and the diagnostics. Uploading to the GPU is
not included. For ten times the nodes, Spa is scaled by ten and resampled to the same spacing.
"""

import itertools
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from measure import Figure, best_times, circuit_path, report

from throwaway import installed, start_blender

bpy = start_blender()
live, overlay = installed("addon.scene.live"), installed("addon.viewport.overlay")
TRACK = installed("addon.scene.parts").TRACK


def jobs(track: Any) -> tuple[Callable[[], None], Callable[[], None]]:
    """Blender's own update, and the same with fresh overlay data, in a scene of their own."""
    scene = bpy.data.scenes.new(track.name)
    layer, level = scene.view_layers[0], installed("core.level").Level((track,))
    (part,) = installed("addon.scene.writer").add_level(scene, level)
    node, steps = part.objects[len(track.nodes) // 2], itertools.cycle((0.2, -0.2))

    def move() -> None:
        node.location.x += next(steps)
        layer.update()

    def alone() -> None:
        listeners = bpy.app.handlers.depsgraph_update_post
        ours = listeners[:]
        listeners.clear()
        move()
        move()
        listeners.extend(ours)

    def with_overlay() -> None:
        with bpy.context.temp_override(scene=scene, view_layer=layer):
            for _ in range(2):
                before = live.view_of(scene, part, TRACK)
                move()
                drawn = list(overlay.drawings(bpy.context))
                view = live.view_of(scene, part, TRACK)
                if view is before or not drawn or view.compiled.diagnostics is None:
                    raise RuntimeError("The overlay did not follow the move.")

    layer.update()
    with_overlay()
    return alone, with_overlay


def main() -> int:
    spa = installed("core.formats").load(circuit_path("Spa")).track()
    nodes = [replace(n, position=tuple(10.0 * each for each in n.position)) for n in spa.nodes]
    large = installed("core.track.reshape").resample(
        replace(spa, name="Large", nodes=tuple(nodes)),
        [node.id for node in nodes],
        5.0,
        itertools.count(10_000),
    )
    alone, fresh, fresh_large = (
        each / 2.0 for each in best_times(*jobs(spa), jobs(large)[1], repeats=15)
    )
    return report(
        [
            Figure(
                "Moving a node with a fresh overlay, over Blender's own update",
                fresh / alone,
                f"{fresh * 1e3:.1f} ms against {alone * 1e3:.2f} ms",
                at_most=10.0,
            ),
            Figure(
                "The same at ten times the nodes, over Spa",
                fresh_large / fresh,
                f"{fresh_large * 1e3:.0f} ms for {len(large.nodes):,} nodes",
                at_most=12.0,
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
