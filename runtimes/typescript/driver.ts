import { draw } from "./chance";
import type { Json, Point } from "./sector";
import { Spot } from "./spot";
import type { Track } from "./track";

// Distances are in the car's lengths or widths, and times in beats, so that any scale works.
const AIM_BEATS = 0.6;
const LAG_BEATS = 0.4; // How long a car takes to answer its pedals.
const CLOSING_BEATS = 4; // How soon before reaching a car a driver pulls out.
const LANE_WIDTHS = 1.4; // Between the middles of two cars side by side.
const BRAKING_SHARE = 0.45;
const GIVING_WAY = 0.9; // The share of its speed that a car keeps while it lets another by.

export interface Car {
  point: Point;
  speed: number;
}

/** Another car on this road. `pace` is the speed that this driver would have in its place. */
interface Rival {
  ahead: number;
  side: number;
  speed: number;
  pace: number;
  spot: Spot;
}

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
    return Math.sqrt(novice + (expert - novice) * this.competence);
  }

  /** Nothing for a car that is out of reach, on another road or on another deck. */
  private sight(other: Car, point: Point, speed: number): Rival | undefined {
    const { length, width, braking } = this.track.vehicle;
    const distance = Math.hypot(other.point[0] - point[0], other.point[1] - point[1]);
    const reach = speed * this.beat + speed ** 2 / (2 * BRAKING_SHARE * braking);
    let ahead = this.here.ahead(other.point);
    if (distance > 4 * length + (ahead > 0 ? reach : 0)) return;
    let spot = this.here.moved(ahead);
    for (let i = 0; i < 3; i++) {
      ahead += spot.ahead(other.point);
      spot = this.here.moved(ahead);
    }
    const deck = this.track.rules.deck;
    if (Math.abs(other.point[2] - spot.point[2]) > deck + Math.abs(spot.side(other.point)) * 0.5)
      return;
    if (Math.abs(spot.ahead(other.point)) > length) return;
    if (spot.outside(other.point) > width && distance > 2 * length) return;
    ahead -= this.here.ahead(point);
    const side = spot.side(other.point);
    return { ahead, side, speed: Math.max(other.speed, 0), pace: this.pace(spot), spot };
  }

  /** As near to the path as the cars alongside and those to be passed allow. */
  private chooseLane(target: Spot, side: number, speed: number, rivals: Rival[]): number {
    const { length, width } = this.track.vehicle;
    const apart = LANE_WIDTHS * width;
    let [low, high] = [-Infinity, Infinity];
    for (const rival of rivals) {
      const closing = Math.max(speed - rival.speed, 0) * CLOSING_BEATS * this.beat;
      let left = side > rival.side;
      if (rival.ahead > 1.2 * length) {
        if (rival.speed > 0.98 * rival.pace || rival.ahead > 3 * length + closing) continue;
        const wanted = rival.side + (left ? apart : -apart);
        if (Math.abs(rival.spot.within(wanted) - wanted) > 0.2 * width) left = !left;
      } else if (rival.ahead < -1.2 * length) {
        if (rival.ahead < -2 * length || Math.abs(side - rival.side) < width / 2) continue;
      }
      if (left) low = Math.max(low, rival.side + apart, target.within(-Infinity) + apart);
      else high = Math.min(high, rival.side - apart, target.within(Infinity) - apart);
    }
    return low > high ? side : Math.max(low, Math.min(0, high));
  }

  private chooseSpeed(target: Spot, point: Point, speed: number, rivals: Rival[]): number {
    const { length, width, braking } = this.track.vehicle;
    const side = this.here.side(point);
    const soon = this.here.moved(speed * LAG_BEATS * this.beat);
    const own = this.pace(soon);
    const bend = target.path.curvature[target.index] * this.track.unit;
    let wanted = own * Math.sqrt(Math.max(1 - Math.abs(bend * this.lane), 0.25));
    wanted /= 1 + Math.max(this.here.outside(point), 0) / (2 * width);
    const narrow = target.within(Infinity) - target.within(-Infinity) < 1.2 * width;
    for (const rival of rivals) {
      const inLine = Math.abs(side - rival.side) < 1.15 * width;
      if (rival.ahead > 0 && (inLine || narrow)) {
        const gap = rival.ahead - 1.7 * length - (speed * LAG_BEATS * this.beat) / 2;
        const safe = Math.sqrt(Math.max(rival.speed ** 2 + 2 * BRAKING_SHARE * braking * gap, 0));
        const clear = Math.abs(this.lane - rival.side) > 1.15 * width && !narrow;
        wanted = Math.min(wanted, Math.max(safe, clear ? (0.3 * length) / this.beat : 0));
      } else if (!inLine && Math.abs(rival.ahead) < 2 * length && rival.speed > 1.01 * rival.pace) {
        wanted = Math.min(wanted, Math.max(own * GIVING_WAY, soon.read("novice")));
      }
    }
    const least = soon.read("least");
    return rivals.some((x) => x.ahead > 0 && x.speed < least / 2)
      ? wanted
      : Math.max(wanted, least);
  }
}
