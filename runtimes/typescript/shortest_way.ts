import { distance, type Point, side } from "./sector";
import type { Place, Track } from "./track";

/** The left and right ends of the run-off at a gate, as a car that passes it sees them. */
type Door = Point[];
type Step = { at: Place; metres: number; door: Door; last?: Step; bend?: Bend };
/** Where every string that passes a step's door has bent, and its length so far. */
type Bend = { step?: Step; point: Point; length: number };

/** From one place, along the road and its run-off, and back along any road but a failure path. */
export class ShortestWays {
  private readonly reached = new Map<number, Step>();
  private readonly waiting: Step[];

  constructor(
    private readonly track: Track,
    private readonly start: Place,
  ) {
    this.waiting = [{ at: start, metres: 0, door: [] }];
  }

  /** Each search goes on from where the last one stopped. */
  lengthTo(end: Place): number {
    while (!this.reached.has(this.id(end))) {
      const step = this.waiting.sort((a, b) => b.metres - a.metres).pop();
      if (!step || step.metres > 3 * this.track.length) return Infinity;
      if (!this.reached.has(this.id(step.at))) this.spread(step);
    }
    const steps: Step[] = [];
    let bend: Bend | undefined;
    for (let step = this.reached.get(this.id(end)); step && step !== bend?.step; step = step.last) {
      // Where doors fan out, the end may be short of some.
      if (!step.door.length || (!steps.length && !isPast(step.door, end.point, 1e-9))) continue;
      steps.push(step);
      bend ??= step.bend;
    }
    return taut(bend ?? { point: this.start.point, length: 0 }, steps.reverse(), end.point);
  }

  private id({ sector, turns }: Place): number {
    return turns * this.track.sectors.length + sector.index;
  }

  private spread(last: Step): void {
    const { sector, point, progress } = last.at;
    this.reached.set(this.id(last.at), last);
    for (const index of sector.after.concat(sector.before, sector.touching)) {
      if (index === last.last?.at.sector.index) continue;
      const other = this.track.sectors[index];
      const ahead = other.before.indexOf(sector.index);
      const behind = sector.before.indexOf(index);
      if (ahead < 0 && (other.loses || (behind >= 0 && sector.loses))) continue;
      const door =
        ahead >= 0 ? other.doors[ahead] : behind >= 0 ? [...sector.doors[behind]].reverse() : [];
      const by = door.length ? sector.centre(ahead < 0 ? 0 : 1) : point;
      const toll = door.length ? 0 : sector.widths[0]; // So that it keeps to one road if it can.
      const metres = last.metres + distance(point, by) + distance(by, other.middle) + toll;
      this.waiting.push({
        at: this.track.place(other, other.middle, progress),
        metres,
        door,
        last,
      });
    }
  }
}

function isPast(door: Door, p: Point, margin: number): boolean {
  return side(door[0], door[1], p) > margin;
}

/** A string pulled tight: look on through the doors until one side hides the other, and bend. */
function taut({ point: a, length }: Bend, steps: Step[], b: Point): number {
  let [ends, rows] = [
    [a, a],
    [0, 0],
  ];
  for (let row = 0; row <= steps.length; row++) {
    const door = steps[row]?.door ?? [b, b];
    if (ends[0] === a && ends[1] === a && steps[row] && isPast(door, a, -1e-9)) continue;
    for (let own = 0; own < 2; own++) {
      const inwards = 2 * own - 1;
      const other = ends[1 - own];
      if (inwards * side(a, ends[own], door[own]) < 0) continue;
      if (inwards * side(a, other, door[own]) > 0) {
        length += distance(a, other);
        if (steps[row]) steps[row].bend = { step: steps[rows[1 - own]], point: other, length };
        [a, ends, row] = [other, [other, other], rows[1 - own]];
        break;
      }
      ends[own] = door[own];
      rows[own] = row;
    }
  }
  return length + distance(a, b);
}
