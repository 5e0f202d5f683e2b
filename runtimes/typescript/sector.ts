/** Metres on Blender's axes: x and y on the ground, then the height. */
export type Point = [number, number, number];

/** On the ground, whatever the heights. */
export function distance(a: Point, b: Point): number {
  return Math.sqrt((b[0] - a[0]) * (b[0] - a[0]) + (b[1] - a[1]) * (b[1] - a[1]));
}

export function mix(a: Point, b: Point, t: number): Point {
  return [a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1]), a[2] + t * (b[2] - a[2])];
}

/** Positive if `p` is to the left of the line from `a` to `b`. */
export function side(a: Point, b: Point, p: Point): number {
  return (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]);
}

/** The point of the line from `a` to `b` that is nearest to `p` on the ground. */
export function nearest(a: Point, b: Point, p: Point): Point {
  const dx = b[0] - a[0];
  const dy = b[1] - a[1];
  const share = ((p[0] - a[0]) * dx + (p[1] - a[1]) * dy) / (dx * dx + dy * dy || 1);
  return mix(a, b, Math.min(Math.max(share, 0), 1));
}

/** The road from one gate to the next. `u` runs from 0 at its entry to 1 at its exit. */
export class Sector {
  readonly route: number;
  readonly length: number;
  readonly isJump: boolean;
  /** Entry left, entry right, exit right, exit left. */
  readonly corners: Point[];
  /** For each sector before it, the left and right ends of the run-off at the gate between. */
  readonly doors: Point[][];
  /** At the entry and the exit, as are `widths`. */
  readonly stations: number[];
  readonly widths: number[];
  /** Whether it is on a failure path, where progress runs backwards. */
  readonly loses: boolean;
  /** Indices of sectors, the default way first. Those `beside` overlap it at a fork or a merge. */
  readonly after: number[];
  readonly before: number[];
  readonly beside: number[];
  /** As `beside`, but for as long as the two run-offs overlap. */
  readonly touching: number[];
  /** Of a circle that holds it. */
  readonly middle: Point;
  readonly radius: number;
  private readonly surfaces: Point[][];

  constructor(
    readonly index: number,
    derived: Json,
    point: (raw: number[]) => Point,
    unit: number,
  ) {
    const record = derived.sectors[index];
    this.route = record.route;
    this.length = record.length / unit;
    this.isJump = record.span === "jump";
    this.corners = record.corners.map(point);
    this.surfaces = record.crease?.map((each: number[][]) => each.map(point)) ?? [this.corners];
    this.doors = derived.sector_reaches[index].map((each: number[][]) => each.map(point));
    this.stations = derived.sector_stations[index].map((each: number) => each / unit);
    this.widths = derived.sector_widths[index].map((each: number) => each / unit);
    this.loses = this.stations[1] < this.stations[0];
    [this.after, this.before, this.beside, this.touching] = derived.sector_neighbours[index];
    this.middle = this.centre(0.5);
    this.radius = Math.max(...this.corners.map((corner) => distance(corner, this.middle)));
  }

  /** Zero or more once a point is past the gate, as is `pastExit`. */
  pastEntry(p: Point): number {
    return side(this.corners[0], this.corners[1], p);
  }

  pastExit(p: Point): number {
    return side(this.corners[3], this.corners[2], p);
  }

  holds(p: Point): boolean {
    const [a, b, c, d] = this.corners;
    return side(a, b, p) >= 0 && side(d, c, p) < 0 && side(b, c, p) >= 0 && side(d, a, p) >= 0;
  }

  /** How far outside a point is. */
  gap(p: Point): number {
    let least = Infinity;
    for (let i = 0; i < 4; i++) {
      const a = this.corners[i];
      const b = this.corners[(i + 1) % 4];
      if (side(a, b, p) < 0) least = Math.min(least, distance(p, nearest(a, b, p)));
    }
    return least < Infinity ? least : 0;
  }

  /** A point's `u`. The textbook form of this root divides by zero where the gates are parallel. */
  along(p: Point): number {
    const [entry, exit] = [this.pastEntry(p), this.pastExit(p)];
    if (entry <= 0 || exit >= 0) return entry <= 0 ? 0 : 1;
    const [a, b, c, d] = this.corners;
    const bend = (c[0] - b[0]) * (d[1] - a[1]) - (c[1] - b[1]) * (d[0] - a[0]);
    const slope = entry - exit - bend;
    const divisor = slope + Math.sqrt(Math.abs(slope * slope + 4 * bend * entry));
    return divisor > 2 * entry ? (2 * entry) / divisor : 1;
  }

  /** The road's left and right edges at `u`. */
  across(u: number, corners = this.corners): [Point, Point] {
    return [mix(corners[0], corners[3], u), mix(corners[1], corners[2], u)];
  }

  centre(u: number): Point {
    const edges = this.across(u);
    return mix(edges[0], edges[1], 0.5);
  }

  /** Of the road at a point, or of its nearer edge. At a crease it is the upper of two surfaces. */
  height(p: Point): number {
    const edges = this.surfaces.map((corners) => this.across(this.along(p), corners));
    return Math.max(...edges.map(([left, right]) => nearest(left, right, p)[2]));
  }
}

// biome-ignore lint/suspicious/noExplicitAny: level.schema.json describes the file.
export type Json = any;
