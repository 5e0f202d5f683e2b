import { distance, type Point, side } from "./sector";
import type { Place, Track } from "./track";

/** The left and right ends of the run-off at a gate, as a car that passes it sees them. */
type Door = [Point, Point];

/** Along the road and its run-off: forwards, or back along any road but a failure path. */
export function shortestWay(track: Track, start: Place, end: Place): number {
  const waiting = [{ at: start, metres: 0, doors: [] as Door[] }];
  const seen = new Set<number>();
  for (let step = waiting.pop(); step; step = waiting.sort((a, b) => b.metres - a.metres).pop()) {
    const { sector, point, turns, progress } = step.at;
    if (sector === end.sector && turns === end.turns)
      return taut(start.point, step.doors, end.point);
    const id = turns * track.sectors.length + sector.index;
    if (seen.has(id) || Math.abs(progress - start.progress) > 2 * track.length) continue;
    seen.add(id);
    for (const index of [...sector.after, ...sector.before, ...sector.touching]) {
      const other = track.sectors[index];
      const [ahead, behind] = [other.before.indexOf(sector.index), sector.before.indexOf(index)];
      if (ahead < 0 && (other.loses || (behind >= 0 && sector.loses))) continue;
      const at = track.place(other, other === end.sector ? end.point : other.middle, progress);
      const door = other.doors[ahead] ?? sector.doors[behind]?.slice().reverse();
      const gate = sector.centre(ahead < 0 ? 0 : 1);
      // A change of road has a toll, so that the way keeps to one where it can.
      const metres = door
        ? distance(point, gate) + distance(gate, at.point)
        : distance(point, at.point) + sector.widths[0];
      waiting.push({
        at,
        metres: step.metres + metres,
        doors: door ? [...step.doors, door] : step.doors,
      });
    }
  }
  return Infinity;
}

/** A string from `a` to `b`: look on through the doors until one side hides the other, and bend. */
function taut(a: Point, doors: Door[], b: Point): number {
  // Where doors fan out, an end of the string may be past some already.
  const way = [...doors];
  while (way.length && side(...way[way.length - 1], b) <= 1e-9) way.pop();
  while (way.length && side(...way[0], a) >= -1e-9) way.shift();
  const [ends, rows] = [
    [a, a],
    [0, 0],
  ];
  for (const [row, door] of [...way, [b, b]].entries()) {
    for (const [own, other, inwards] of [
      [0, 1, -1],
      [1, 0, 1],
    ]) {
      if (inwards * side(a, ends[own], door[own]) < 0) continue;
      if (inwards * side(a, ends[other], door[own]) > 0) {
        return distance(a, ends[other]) + taut(ends[other], way.slice(rows[other] + 1), b);
      }
      [ends[own], rows[own]] = [door[own], row];
    }
  }
  return distance(a, b);
}
