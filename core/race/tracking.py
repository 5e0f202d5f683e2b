"""A tracker with a fast path for the usual tick of a race: a car driving on along the road."""

from math import sqrt

from ..progress.tracker import Tracker


class RaceTracker(Tracker):
    __slots__ = ()

    def glide(self, time: float, x: float, y: float, z: float) -> float | None:
        """`update` and then `height`, for a car that drives on along the road with no event.

        For any other move it does nothing, and the result is None. It trusts its numbers.
        """
        if not self._plain:
            return None
        quad = self._quad
        a, b, c = quad.exit
        if (exit_ := a * x + b * y + c) >= 0.0:
            dx, dy = x - self._x, y - self._y
            if self._lasts[quad.row] == quad.row or dx * dx + dy * dy > self._short_squared:
                return None
            quad = self._quads[quad.row + 1]
            a, b, c = quad.exit
            if (exit_ := a * x + b * y + c) >= 0.0:
                return None
        a, b, c = quad.left
        d, e, f = quad.right
        if a * x + b * y + c < 0.0 or d * x + e * y + f < 0.0:
            return None
        a, b, c = quad.entry
        if (entry := a * x + b * y + c) <= 0.0:
            return None
        bend = quad.bend
        slope = entry - exit_ - bend
        square = slope * slope + 4.0 * bend * entry
        u = 2.0 * entry / (slope + sqrt(square if square > 0.0 else -square))
        if (along := quad.start + u * quad.length) < self._along:
            return None
        if quad is not self._quad:
            self._quad, self.sector, self._node = quad, quad.row, quad.nodes[0]
        self._time, self._x, self._y = time, x, y
        self._z, self._u = z, u
        self._along = self._expected = along
        if self._classic:
            self.progress = self._base + quad.projected(x, y)
        else:
            self.progress = self._base + (quad.entry_station + u * quad.spanned)
        terms = quad.height_terms
        if len(terms) > 4:
            return quad.height(u, x, y)
        middle, rise, tilt, twist = terms
        if not quad.tilted:
            return middle + u * rise
        # `Quad.across` and `road_height`, written out.
        (ax, ay, _), (bx, by, _), (cx, cy, _), (dx, dy, _) = quad.corners
        ax, ay = ax + u * (dx - ax), ay + u * (dy - ay)
        dx, dy = bx + u * (cx - bx) - ax, by + u * (cy - by) - ay
        across = 2.0 * ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy or 1.0) - 1.0
        across = 1.0 if across > 1.0 else -1.0 if across < -1.0 else across
        return middle + u * rise + (tilt + u * twist) * across
