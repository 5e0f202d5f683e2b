import { distance, type Json, nearest, type Point, Sector } from "./sector";

export type { Point };

/** Where a car stands. `forward` is level, and `up` is square to the road. */
export type Pose = { point: Point; forward: Point; up: Point; sector: number; progress: number };

/** A point on or beside a sector. `turns` counts crossings of the start line, less those back. */
export type Place = { sector: Sector; point: Point; u: number; turns: number; progress: number };

const KEYS = ["tracking", "sector_neighbours", "sector_widths", "sector_reaches", "checkpoints"];

/** A position on a file's `axes`, in metres on Blender's. */
export function ground([a, b, c]: number[], axes: string): Point {
  if (axes === "unreal") return [a / 100, -b / 100, c / 100];
  if (axes === "unity") return [a, c, b];
  return axes === "blender" ? [a, b, c] : [a, -c, b];
}

/** One track of a level, which all its cars share. Only `derived` is in the file's units. */
export class Track {
  readonly name: string;
  readonly axes: string;
  /** The file's units in a metre. */
  readonly unit: number;
  readonly derived: Json;
  readonly vehicle: Record<string, number> = {};
  /** The file's `tracking`. A `tolerance` of null is the road's width. */
  readonly rules: Record<string, number> = {};
  readonly length: number;
  readonly closed: boolean;
  readonly byCheckpoints: boolean;
  readonly sectors: Sector[] = [];
  /** Pole first. */
  readonly grid: Pose[];
  /** How far from its road a car is tracked. Never 0, so that a sprint's last gate is in reach. */
  readonly reach: number;
  private readonly cells = new Map<number, Sector[]>();
  private readonly cellSize: number;

  /** `level` is parsed level JSON. With no name, this is its first track. */
  constructor(level: Json, name?: string) {
    const source = level?.tracks?.find((each: Json) => name === undefined || each.name === name);
    if (!source) throw new Error(`The level has no track${name ? ` named ${name}` : ""}.`);
    [this.name, this.axes, this.derived] = [source.name, level.axes, source.derived];
    const missing = KEYS.find((key) => !this.derived?.[key]);
    if (missing) throw new Error(`${this.name} has no derived.${missing}: export it for a game.`);
    if (source.metric === "classic" || source.cut_rule === "classic") {
      throw new Error(`${this.name} has a classic metric or cut rule: choose another for a game.`);
    }
    this.unit = this.axes === "unreal" ? 100 : 1;
    for (const [key, value] of Object.entries<number>(source.vehicle)) {
      this.vehicle[key] = key === "steering" ? value : value / this.unit;
    }
    for (const [key, value] of Object.entries<number>(this.derived.tracking)) {
      this.rules[key] = value && value / this.unit;
    }
    this.length = this.derived.length / this.unit;
    this.closed = this.derived.closed;
    this.byCheckpoints = source.cut_rule === "checkpoints";
    this.reach = Math.max(source.run_off / this.unit, this.rules.width / 1000);
    this.cellSize = Math.max(this.rules.width / 2, this.reach);
    for (let index = 0; this.derived.sectors[index]?.route >= 0; index++) {
      this.add(new Sector(index, this.derived, (raw) => this.point(raw), this.unit));
    }
    this.grid = this.derived.grid.map((slot: Json) =>
      this.pose(this.place(this.sectors[slot.sector], this.point(slot.point), 0)),
    );
  }

  /** A position from the file. */
  point(raw: number[]): Point {
    return ground(raw, this.axes);
  }

  /** On the lap that brings it nearest to a progress. */
  place(sector: Sector, point: Point, near: number): Place {
    const u = sector.along(point);
    const station = sector.stations[0] + u * (sector.stations[1] - sector.stations[0]);
    const turns = this.closed ? Math.ceil((near - station) / this.length - 0.5) : 0;
    return { sector, point, u, turns, progress: turns * this.length + station };
  }

  pose({ sector, point, u, progress }: Place): Pose {
    const from = (a: Point, b: Point) => b.map((each, axis) => each - a[axis]);
    const unit = (v: number[]) => v.map((each) => each / Math.hypot(...v)) as Point;
    const [a, b, c, d] = sector.corners;
    const [x, y, z] = from(a, d).map((each, axis) => each + from(b, c)[axis]);
    const [i, j, k] = from(...sector.across(u));
    const up = unit([j * z - k * y, k * x - i * z, i * y - j * x]);
    return { point, forward: unit([x, y, 0]), up, sector: sector.index, progress };
  }

  /** The sector that gates lead to from this one, or null if the point is beyond the run-off. */
  follow(from: Sector, p: Point): Sector | null {
    const forwards = from.pastExit(p) >= 0;
    let at = from;
    while (forwards ? at.pastExit(p) >= 0 : at.pastEntry(p) < 0) {
      const next = this.next(at, forwards);
      if (!next || next === from) break;
      at = next;
    }
    if (this.nears(at, p, true) || this.nears(at, p, false)) return at;
    // Inside a tight corner the gates' lines cross, and past that point they lead anywhere.
    return from.gap(p) <= this.reach ? from : null;
  }

  /** By the default way. */
  next(sector: Sector, forwards: boolean): Sector | undefined {
    return this.sectors[(forwards ? sector.after : sector.before)[0]];
  }

  /** A sector for each stretch of road whose run-off holds the point. */
  around(p: Point): Sector[] {
    const near: number[] = [];
    const gaps: number[] = [];
    for (const sector of this.cells.get(key(this.cell(p[0]), this.cell(p[1]))) ?? []) {
      if (distance(p, sector.middle) > sector.radius + this.reach) continue;
      near.push(sector.index);
      gaps.push(sector.gap(p));
    }
    const gapOf = (index: number) => (near.includes(index) ? gaps[near.indexOf(index)] : Infinity);
    const found: Sector[] = [];
    for (let i = 0; i < near.length; i++) {
      const sector = this.sectors[near[i]];
      if (gaps[i] > Math.min(this.reach, gapOf(sector.after[0]), gapOf(sector.before[0]))) continue;
      const at = this.follow(sector, p);
      if (at && !found.includes(at)) found.push(at);
    }
    return found;
  }

  /** The sector whose centre line is nearest, other than a failure path's. It looks at them all. */
  nearest(p: Point): Sector {
    const gap = (x: Sector) =>
      x.loses ? Infinity : distance(p, nearest(x.centre(0), x.centre(1), p));
    return this.sectors.reduce((best, each) => (gap(each) < gap(best) ? each : best));
  }

  /** Of overlapping sectors, those that the point's height cannot tell from the nearest. */
  onDeck(sectors: Sector[], p: Point): Sector[] {
    if (sectors.length < 2 || Number.isNaN(p[2])) return sectors;
    const misses = sectors.map((sector) => Math.abs(p[2] - sector.height(p)));
    return sectors.filter((_, i) => misses[i] < Math.min(...misses) + this.rules.deck);
  }

  /** Whether the road is in reach. Where gates are askew, its nearest part is further along. */
  private nears(sector: Sector, p: Point, forwards: boolean): boolean {
    let least = sector.gap(p);
    for (
      let at = this.next(sector, forwards);
      at && least > this.reach;
      at = this.next(at, forwards)
    ) {
      const gap = at.gap(p);
      if (gap >= least) break;
      least = gap;
    }
    return least <= this.reach;
  }

  private cell(coordinate: number): number {
    return Math.floor(coordinate / this.cellSize);
  }

  /** List a sector in each cell that its run-off touches, piece by piece if it is long. */
  private add(sector: Sector): void {
    this.sectors.push(sector);
    const pieces = Math.ceil(sector.length / this.cellSize);
    for (let piece = 0; piece < pieces; piece++) {
      const ends = [...sector.across(piece / pieces), ...sector.across((piece + 1) / pieces)];
      const least = (axis: number) => this.cell(Math.min(...ends.map((p) => p[axis])) - this.reach);
      const most = (axis: number) => this.cell(Math.max(...ends.map((p) => p[axis])) + this.reach);
      for (let x = least(0); x <= most(0); x++) {
        for (let y = least(1); y <= most(1); y++) {
          const listed = this.cells.get(key(x, y)) ?? [];
          if (!listed.includes(sector)) this.cells.set(key(x, y), [...listed, sector]);
        }
      }
    }
  }
}

/** Cells that are far apart may share one, which costs only time. */
function key(x: number, y: number): number {
  return x * 32768 + y;
}
