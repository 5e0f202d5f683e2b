import { draw } from "./chance";
import { distance, type Json, type Point } from "./sector";
import { Spot } from "./spot";
import type { Track } from "./track";

// Distances are in the car's lengths or widths, and times in beats, so that any scale works.
const AIM_BEATS = 0.6;
const LAG_BEATS = 0.4; // How long a car takes to answer its pedals.
const CLOSING_BEATS = 4; // How soon before reaching a car a driver pulls out.
const LANE_WIDTHS = 1.55; // Between the middles of two cars side by side.
const CLEAR_WIDTHS = 1.25; // Any nearer, and one follows the other.
const BRAKING_SHARE = 0.45;
const GIVING_WAY = 0.85; // The share of a better car's speed at which a driver lets it by.

export interface Car {
  point: Point;
  speed: number;
  /** An AI car's. Without it, a driver judges the car by its speed. */
  competence?: number;
}

/** Another car on this road. `edge` is positive if it is quicker than this driver. */
type Rival = { spot: Spot; ahead: number; side: number; speed: number; edge: number };

/** Says where a car should head and how fast. The engine's physics does the rest. */
export class Driver {
  /** Whether each lever is open, by its fork's node id. The others stand as they were authored. */
  levers: Record<number, boolean> = {};
  /** The fork's node id for each branch taken. */
  readonly taken: number[] = [];
  private here: Spot;
  private turnoff = 0; // The next one to decide on this path.
  private road = 0; // The route of the sector under the car.
  private lane = 0; // Metres to the left of the path.
  private readonly visits: number[];
  private readonly beat: number;

  constructor(
    private readonly track: Track,
    readonly car: number,
    public competence: number,
    private readonly seed: number,
  ) {
    this.here = new Spot(track, 0, 0);
    this.visits = track.derived.forks.map(() => 0);
    this.beat = Math.sqrt(track.vehicle.length / track.vehicle.grip);
  }

  /** Call this on the grid and after each respawn. */
  place(point: Point, sector: number): void {
    const { route } = this.track.sectors[sector];
    let here = new Spot(this.track, route, this.track.derived.sector_points[sector]);
    for (let i = 0; i < 3; i++) here = new Spot(this.track, route, here.at + here.steps(point));
    this.lane = here.side(point);
    // Between a turnoff and its fork a car can still choose, and gets the draw that it had.
    let missed = 0;
    const count = here.path.points.length;
    for (const { fork, at, until } of here.path.turnoffs) {
      const since = (here.at - at + count) % count;
      if (since > (until - at + count) % count) continue;
      this.visits[fork] = Math.max(this.visits[fork] - 1, 0);
      missed = Math.max(missed, since);
    }
    const from = missed ? Math.round(here.at - missed + count) % count : here.at;
    this.join(route, from, missed);
  }

  /** `deficit` is the player's lead over this car in metres. Leave it out if there is none. */
  update(dt: number, point: Point, speed: number, others: Car[] = [], deficit = -Infinity) {
    if (!Number.isFinite(dt + point[0] + point[1] + point[2] + speed + this.competence)) {
      throw new Error(`Driver ${this.car} needs numbers: ${[dt, point, speed, this.competence]}.`);
    }
    this.advance(point, deficit);
    const { length } = this.track.vehicle;
    const pace = Math.max(speed, 0);
    const target = this.here.moved(length + pace * AIM_BEATS * this.beat);
    const rivals = others.flatMap((other) => this.sight(other, point, pace) ?? []);
    const side = this.here.side(point);
    const wanted = this.chooseLane(target, side, pace, rivals);
    const shift = (dt * this.track.vehicle.width) / this.beat;
    this.lane += Math.max(-shift, Math.min(wanted - this.lane, shift));
    this.lane = target.within(this.lane);
    return { aim: target.beside(this.lane), speed: this.chooseSpeed(target, point, pace, rivals) };
  }

  private advance(point: Point, deficit: number): void {
    const { sectors, derived, vehicle } = this.track;
    this.turn(deficit);
    const { route, at } = this.here;
    this.here = new Spot(this.track, route, at + Math.max(this.here.steps(point), 0));
    if (this.here.outside(point) > vehicle.width) {
      const other = sectors[this.here.sector].beside.find((each) => sectors[each].holds(point));
      if (other !== undefined) this.place(point, other);
    }
    this.turn(deficit);
    // A branch has a higher number than the routes that it leaves and joins.
    const road = sectors[this.here.sector].route;
    if (road > this.road) this.taken.push(derived.forks.find((x: Json) => x.route === road).node);
    this.road = road;
  }

  /** Decide the forks that are due, and go on from the end of a path. */
  private turn(deficit: number): void {
    const { path, at } = this.here;
    const turnoff = path.turnoffs[this.turnoff];
    if (turnoff && at >= turnoff.at) {
      this.turnoff++;
      const { fork, route, onto } = turnoff;
      if (this.takes(fork, deficit)) this.join(route, onto, at - turnoff.at);
    } else if (path.then && at >= path.points.length) {
      this.join(path.then.route, path.then.onto, at - path.points.length);
    } else return;
    this.turn(deficit);
  }

  private join(route: number, onto: number, beyond = 0): void {
    this.here = new Spot(this.track, route, onto + beyond);
    this.turnoff = this.here.path.turnoffs.filter((each) => each.at < onto).length;
  }

  private takes(index: number, deficit: number): boolean {
    const fork = this.track.derived.forks[index];
    const visit = this.visits[index]++;
    if (fork.mode === "chance")
      return draw(this.seed, this.car, fork.node, visit) < fork.probability;
    if (fork.mode === "lead") return deficit >= fork.lead / this.track.unit;
    return this.levers[fork.node] ?? fork.open;
  }

  private pace(spot: Spot): number {
    const [novice, expert] = [spot.read("novice") ** 2, spot.read("expert") ** 2];
    return Math.sqrt(novice + (expert - novice) * Math.max(0, Math.min(this.competence, 1)));
  }

  /** Nothing for its own car, or one that is out of reach, on another road or on another deck. */
  private sight(other: Car, point: Point, speed: number): Rival | undefined {
    const { length, width, braking } = this.track.vehicle;
    const away = distance(point, other.point);
    const reach = speed * this.beat + speed ** 2 / (2 * BRAKING_SHARE * braking);
    let ahead = this.here.ahead(other.point);
    if (!away || away > 4 * length + (ahead > 0 ? reach : 0)) return;
    let spot = this.here.moved(ahead);
    for (let i = 0; i < 3; i++) {
      ahead += spot.ahead(other.point);
      spot = this.here.moved(ahead);
    }
    const close = away < 2 * length;
    const astray = Math.abs(spot.ahead(other.point)) > length;
    if (astray || (!close && spot.outside(other.point) > 2 * width)) return;
    const level = (height: number) => Math.abs(other.point[2] - height) < this.track.rules.deck;
    if (!(close && level(point[2])) && !level(this.track.sectors[spot.sector].height(other.point)))
      return;
    const share = other.speed / (this.pace(spot) + 1e-6);
    const judged = other.competence === undefined || share < 0.5;
    const edge = judged ? share - 1 : (other.competence as number) - this.competence;
    ahead -= this.here.ahead(point);
    return { spot, ahead, side: spot.side(other.point), speed: Math.max(other.speed, 0), edge };
  }

  /** As near to the path as the cars alongside and those to be passed allow. */
  private chooseLane(target: Spot, side: number, speed: number, rivals: Rival[]): number {
    const { length, width } = this.track.vehicle;
    const apart = LANE_WIDTHS * width;
    let [low, high] = [-Infinity, Infinity];
    let nudge = 0; // Away from the cars that are alongside and too near.
    for (const rival of rivals) {
      let left = side > rival.side;
      if (rival.ahead > 1.2 * length) {
        const closing = Math.max(speed - rival.speed, 0) * CLOSING_BEATS * this.beat;
        if (rival.edge > -0.01 || rival.ahead > 3 * length + closing) continue;
        const room = (sign: number) => sign * (rival.spot.within(sign * Infinity) - rival.side);
        if (room(left ? 1 : -1) < CLEAR_WIDTHS * width) left = room(1) > room(-1);
      } else if (rival.ahead < -1.2 * length) {
        if (rival.ahead < -3 * length || Math.abs(side - rival.side) < width / 2) continue;
      } else {
        nudge += (left ? 0.5 : -0.5) * Math.max(apart - Math.abs(side - rival.side), 0);
      }
      // Keep clear of it, and leave it a lane where the path sweeps across the road.
      if (left) low = Math.max(low, Math.max(rival.side, target.within(-Infinity)) + apart);
      else high = Math.min(high, Math.min(rival.side, target.within(Infinity)) - apart);
    }
    return low > high ? side + nudge : Math.max(low, Math.min(0, high));
  }

  private chooseSpeed(target: Spot, point: Point, speed: number, rivals: Rival[]): number {
    const { length, width, braking } = this.track.vehicle;
    const lag = speed * LAG_BEATS * this.beat;
    const soon = this.here.moved(lag);
    const pace = this.pace(soon);
    const bend = target.path.curvature[target.index] * this.track.unit;
    let wanted = pace * Math.sqrt(Math.max(1 - Math.abs(bend * this.lane), 0.25));
    wanted /= 1 + this.here.outside(point) / (2 * width);
    let least = soon.read("least");
    const clear = CLEAR_WIDTHS * width;
    const narrow = target.within(Infinity) - target.within(-Infinity) < clear;
    for (const rival of rivals) {
      // It keeps up the speed for a jump, unless a car blocks the way.
      if (rival.ahead > 0 && rival.speed < least / 2) least = 0;
      if (narrow || Math.abs(this.here.side(point) - rival.side) < clear) {
        if (rival.ahead <= 0) continue;
        const gap = rival.ahead - 1.7 * length - lag / 2;
        const safe = Math.sqrt(Math.max(rival.speed ** 2 + 2 * BRAKING_SHARE * braking * gap, 0));
        // A car must roll to steer round another.
        const creep = Math.abs(this.lane - rival.side) > clear ? (0.3 * length) / this.beat : 0;
        wanted = Math.min(wanted, Math.max(safe, creep));
      } else if (rival.edge > 0.01 && Math.abs(rival.ahead) < 2.5 * length) {
        if (rival.speed > 0.9 * speed)
          wanted = Math.min(wanted, Math.max(GIVING_WAY * rival.speed, 0.7 * pace));
      }
    }
    return Math.max(wanted, least);
  }
}
