import { distance, type Point, side } from "./sector";
import type { Place, Track } from "./track";

/** Along the road and its run-off: forwards, or back along any road but a failure path. */
export function shortestWay(track: Track, start: Place, end: Place): number {
  type Step = { at: Place; metres: number; door?: Point[]; last?: Step };
  const waiting: Step[] = [{ at: start, metres: 0 }];
  const seen = new Set<number>();
  for (let step = waiting.pop(); step; step = waiting.sort((a, b) => b.metres - a.metres).pop()) {
    const { sector, point, turns, progress } = step.at;
    if (sector === end.sector && turns === end.turns) {
      const doors: Point[][] = [];
      for (let each: Step | undefined = step; each; each = each.last) {
        if (each.door) doors.push(each.door);
      }
      return taut(end.point, doors, start.point);
    }
    const id = turns * track.sectors.length + sector.index;
    if (seen.has(id) || Math.abs(progress - start.progress) > 2 * track.length) continue;
    seen.add(id);
    for (const index of [...sector.after, ...sector.before, ...sector.beside]) {
      const other = track.sectors[index];
      const [forwards, back] = [sector.after.includes(index), sector.before.includes(index)];
      if (!forwards && (other.loses || (back && sector.loses))) continue;
      const at = track.place(other, other === end.sector ? end.point : other.middle, progress);
      const door = forwards ? other.door : back ? sector.door : undefined;
      const toll = door ? 0 : sector.widths[0]; // So that it keeps to one road where it can.
      waiting.push({
        at,
        metres: step.metres + distance(point, at.point) + toll,
        door,
        last: step,
      });
    }
  }
  return Infinity;
}

/** A string through doors: bent round the one that is furthest out of its way, and so on. */
function taut(a: Point, doors: Point[][], b: Point): number {
  let [longest, index, bend] = [distance(a, b), -1, a];
  for (const [i, [left, right]] of doors.entries()) {
    const misses = side(a, b, left) * side(a, b, right) > 0;
    if (!misses && side(left, right, a) * side(left, right, b) <= 0) continue;
    const round = (end: Point) => distance(a, end) + distance(end, b);
    const end = round(left) < round(right) ? left : right;
    if (round(end) > longest) [longest, index, bend] = [round(end), i, end];
  }
  if (index < 0) return longest;
  return taut(a, doors.slice(0, index), bend) + taut(bend, doors.slice(index + 1), b);
}
