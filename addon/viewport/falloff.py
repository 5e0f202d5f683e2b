"""Which nodes follow a drag, and how the mouse wheel changes that."""

from collections.abc import Collection, Mapping

import bpy
import numpy as np

from ...core.level import Track, Vec3
from ...core.track import reshape
from ..scene.framing import usual_width
from ..scene.track_options import TrackOptions
from ..wording import counted, distance
from .shapes import Dots, Drawing

_STEPS = {"WHEELDOWNMOUSE": 1.2, "PAGE_UP": 1.2, "WHEELUPMOUSE": 1 / 1.2, "PAGE_DOWN": 1 / 1.2}
"""The same ways round as in Blender's proportional editing."""
_FOLLOWING = (0.3, 0.85, 1.0, 1.0)
_DOT_SIZES = (5.0, 7.0, 9.0, 11.0, 13.0)  # Pixels, from the least weight to the most.


class Falloff:
    """Distances are along the track as it was before the drag."""

    def __init__(self, scene: bpy.types.Scene, track: Track, ids: Collection[int]) -> None:
        self._options, self._track, self._ids = TrackOptions.of(scene), track, set(ids)
        self._width = usual_width(node for node in track.nodes if node.id in self._ids)
        self.weights = self._weigh()
        """For each node that follows, its share of the move."""

    def _weigh(self) -> dict[int, float]:
        if not self._options.falloff:
            return {}
        found = reshape.falloff(self._track, self._ids, self._options.reach * self._width)
        return {id_: share for id_, share in found.items() if share and id_ not in self._ids}

    def adjust(self, event: bpy.types.Event) -> bool:
        """Whether the event changed the reach. The wheel also turns the falloff on."""
        if event.value != "PRESS" or event.type not in {"O", *_STEPS}:
            return False
        if self._options.falloff and event.type in _STEPS:
            self._options.reach *= _STEPS[event.type]
        else:
            self._options.falloff = not self._options.falloff
        self.weights = self._weigh()
        return True

    def readout(self) -> str:
        if not self._options.falloff:
            return "Falloff off. O or the wheel carries the neighbours"
        reach, nodes = (
            distance(self._options.reach * self._width),
            counted(len(self.weights), "node"),
        )
        return f"Reach: {reach}, carrying {nodes}. The wheel changes it, and O turns it off"

    def marks(self, positions: Mapping[int, Vec3]) -> Drawing:
        """A dot on each node that follows, larger the more it does."""
        ids = [each for each in self.weights if each in positions]
        points = np.reshape([positions[each] for each in ids], (-1, 3))
        ranks = np.rint([self.weights[each] * (len(_DOT_SIZES) - 1) for each in ids])
        return [Dots(points[ranks == i], _FOLLOWING, size) for i, size in enumerate(_DOT_SIZES)]
