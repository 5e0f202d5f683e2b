import { mix, type Point } from "./sector";
import type { Track } from "./track";

/** One of `derived.paths`, in the file's units. */
export interface Path {
  spacing: number;
  points: Point[];
  curvature: number[];
  left: number[];
  right: number[];
  novice: number[];
  expert: number[];
  least: number[];
  sectors: number[];
  turnoffs: { fork: number; at: number; until: number; route: number; onto: number }[];
  then: { route: number; onto: number } | null;
}

/** A place on a route's path. `at` counts its points, with a fraction between two of them. */
export class Spot {
  readonly path: Path;
  readonly index: number;
  readonly point: Point;
  private readonly forward: [number, number];

  constructor(
    private readonly track: Track,
    readonly route: number,
    readonly at: number,
  ) {
    this.path = track.derived.paths[route];
    const { points } = this.path;
    this.index = Math.max(0, Math.min(Math.floor(at), points.length - 2));
    const [a, b] = [track.point(points[this.index]), track.point(points[this.index + 1])];
    this.point = mix(a, b, at - this.index);
    const length = Math.hypot(b[0] - a[0], b[1] - a[1]);
    this.forward = [(b[0] - a[0]) / length, (b[1] - a[1]) / length];
  }

  get sector(): number {
    return this.path.sectors[this.index];
  }

  /** The value here of a column of lengths or speeds. */
  read(column: "left" | "right" | "novice" | "expert" | "least"): number {
    const [a, b] = [this.path[column][this.index], this.path[column][this.index + 1]];
    return (a + (b - a) * Math.max(0, Math.min(this.at - this.index, 1))) / this.track.unit;
  }

  /** So many metres further on. It takes no turnoff. */
  moved(metres: number): Spot {
    let { route, path } = this;
    let at = this.at + (metres * this.track.unit) / path.spacing;
    while (path.then && at >= path.points.length) {
      at += path.then.onto - path.points.length;
      route = path.then.route;
      path = this.track.derived.paths[route];
    }
    return new Spot(this.track, route, at);
  }

  /** How far a point is ahead of this place. */
  ahead(point: Point): number {
    const [x, y] = this.forward;
    return (point[0] - this.point[0]) * x + (point[1] - this.point[1]) * y;
  }

  /** The same, counted in the path's points. */
  steps(point: Point): number {
    return (this.ahead(point) * this.track.unit) / this.path.spacing;
  }

  /** How far a point is to the left of this place. */
  side(point: Point): number {
    const [x, y] = this.forward;
    return (point[1] - this.point[1]) * x - (point[0] - this.point[0]) * y;
  }

  /** How far a point is from where a whole car is on the road. */
  outside(point: Point): number {
    const side = this.side(point);
    return Math.abs(side - this.within(side));
  }

  /** The nearest distance to the left at which a whole car is on the road. The path always is. */
  within(side: number): number {
    const half = 0.6 * this.track.vehicle.width;
    const [left, right] = [this.read("left") - half, this.read("right") - half];
    return Math.max(Math.min(-right, 0), Math.min(side, Math.max(left, 0)));
  }

  beside(side: number): Point {
    const [x, y, z] = this.point;
    return [x - this.forward[1] * side, y + this.forward[0] * side, z];
  }
}
