"""Whether building a track's whole mesh is linear in its length.

The track is Spa on hills, simplified to about 100 smooth nodes, with the Circuit look. It has
barriers all round, and a bridge, a tunnel and a branch in every 25 nodes. The long track has ten
times all of that: ten copies of it as one road, side by side and joined end to end. The time is
that of Build Road Mesh on a Blender that has the built zip installed: reading the scene,
compiling, building and writing the mesh. "Linear" allows half as much again for each metre.
"""

import math
import sys
from dataclasses import replace
from functools import partial
from typing import Any

from live import bpy, simplified
from measure import Figure, best_times, circuit_path, report

from throwaway import installed

level = installed("core.level")

APART = 2500.0  # Metres between copies.
PERIOD = 25


def dressed(track: Any, copies: int) -> Any:
    rows = installed("core.track.geometry").compile_track(track).node_topology.main
    count, nodes, detours = copies * len(rows), [], []
    for i in range(count):
        node = track.nodes[rows[i % len(rows)]]
        x, y, _ = node.position
        z = 20.0 * math.sin(x / 300.0) * math.cos(y / 400.0)
        nodes.append(
            replace(
                node,
                id=i + 1,
                position=(x + APART * (i // len(rows)), y, z),
                next=i + 2 if i + 1 < count else None,
                span={3: "bridge", 9: "tunnel"}.get(i % len(rows) % PERIOD, "ground"),
                barrier="both",
            )
        )
    for i in (i for i in range(count) if i % len(rows) % PERIOD == 14):
        x, y, z = nodes[i + 1].position
        detours.append(level.Node(count + i, (x + 30.0, y + 30.0, z), next=i + 3))
        nodes[i] = replace(nodes[i], branch=level.Branch(count + i))
    look = level.LOOKS["circuit"]
    return replace(track, start=1, nodes=(*nodes, *detours), look=look, keep_optimal=False)


def build(scene: Any) -> None:
    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        bpy.ops.trackwright.build_track_mesh()


def main() -> int:
    spa = simplified(installed("core.formats").load(circuit_path("Spa")).track())
    jobs, lengths, meshes = [], [], []
    for copies in (1, 10):
        track, scene = dressed(spa, copies), bpy.data.scenes.new(f"{copies} Laps")
        (part,) = installed("addon.scene.writer").add_level(scene, level.Level((track,)))
        jobs.append(partial(build, scene))
        jobs[-1]()
        lengths.append(installed("core.track.geometry").compile_track(track).length)
        meshes.append(part.trackwright_track.mesh.data)
    short, long = best_times(*jobs, repeats=5)
    sizes = " and ".join(
        f"{length / 1e3:.0f} km with {len(mesh.polygons):,} faces"
        for length, mesh in zip(lengths, meshes, strict=True)
    )
    return report(
        [
            Figure(
                "The whole mesh's time for each metre of ten laps, over one lap's",
                long / lengths[1] / (short / lengths[0]),
                f"{short:.2f} s and {long:.2f} s; {sizes}",
                at_most=1.5,
            )
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
