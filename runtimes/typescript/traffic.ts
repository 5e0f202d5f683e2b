import { draw } from "./chance";
import type { Json } from "./sector";
import { ground, type Point } from "./track";

// Metres and seconds. The export's `room`, `speeds` and `conflicts` are for this car.
const HALF_CAR = 2.25;
const SPACING = 6.5; // From centre to centre in a standing queue.
const STOP_SHORT = 2.75; // From a waiting car's centre to the line.
const CLEAR = 2.5; // How far along its next lane a car has left the junction.
const ACCELERATION = 2.6;
const BRAKING = 4.5;
const HEADWAY = 1;
const BERTH = 2.6; // An obstacle this near to a car's path is in its way.

/** A lane, or a turn from one lane to the next. */
interface Way {
  points: Point[];
  stations: number[];
  speeds: number[];
  length: number;
  room: number;
  next: Way[];
  conflicts: Way[];
  /** Of the cars that are on it or have been let onto it, the foremost first. */
  claims: Claim[];
  line?: { control: string; light: string | null };
}

/** A way in a car's route. It begins where the car's odometer reads `start`. */
interface Claim {
  way: Way;
  car: TownCar;
  start: number;
}

export class TownCar {
  point: Point = [0, 0, 0];
  forward: Point = [1, 0, 0];
  speed = 0;
  /** It has left by a portal. Hide it until it comes back. */
  away = false;
  /** An obstacle is in its way. */
  held = false;
  odometer = 0;
  junctions = 0;
  /** A lane, and then a turn and a lane for each junction that it has been let through. */
  route: Claim[] = [];
  constructor(readonly index: number) {}
}

/** A town's cars. There are fewer than `count` if no more fit. None starts near an obstacle. */
export class Traffic {
  readonly cars: TownCar[] = [];
  time = 0;
  private readonly lights = new Map<string, Light>();
  private readonly entrances: Way[] = [];
  /** The cars that have asked to enter a junction, in order of arrival. */
  private waiting: TownCar[] = [];

  constructor(
    level: Json,
    count: number,
    private readonly seed = 0,
    obstacles: Point[] = [],
  ) {
    const roads: Roads | undefined = level.roads?.derived;
    if (!roads?.conflicts)
      throw new Error("The level has no data for traffic: export it for a game.");
    const unit = level.axes === "unreal" ? 100 : 1;
    const wayOf = (line: Line, room = 0): Way => {
      const points = line.points.map((point) => ground(point, level.axes));
      const [stations, speeds] = [line.stations, line.speeds].map((x) => x.map((y) => y / unit));
      const length = stations[stations.length - 1];
      return { points, stations, speeds, length, room, next: [], conflicts: [], claims: [] };
    };
    const lanes = Object.fromEntries(roads.lanes.map((x) => [x.name, wayOf(x, x.room)]));
    const turns = roads.turns.map((turn) => wayOf(turn));
    roads.turns.forEach((turn, i) => {
      if (turn.circulates) lanes[turn.from].next.push(turns[i]);
      turns[i].next = [lanes[turn.to]];
      turns[i].conflicts = roads.conflicts[i].map((other) => turns[other]);
    });
    for (const line of roads.stop_lines) for (const name of line.lanes) lanes[name].line = line;
    for (const light of roads.lights) this.lights.set(light.name, light);
    for (const lane of roads.lanes) if (lane.entrance) this.entrances.push(lanes[lane.name]);
    const places = roads.lanes
      .flatMap((lane) => lane.starts.map((at) => ({ way: lanes[lane.name], at: at / unit })))
      .filter(({ way, at }) => !isNear(pointOn(way, at), obstacles, SPACING));
    places.forEach(({ way, at }, i) => {
      if (draw(seed, i, 0, 0) * (places.length - i) >= count - this.cars.length) return;
      const car = new TownCar(this.cars.length);
      this.cars.push(car);
      claim(car, way, -at);
      pose(car);
    });
  }

  /** "green", "yellow" or "red", now or so many seconds from now. */
  colour(name: string, later = 0): string {
    const light = this.lights.get(name);
    if (!light) throw new Error(`The level has no light ${JSON.stringify(name)}.`);
    const time = (this.time + later) % light.cycle;
    return light.phases.find((phase) => time < phase.end)?.colour ?? "red";
  }

  /** Drive for `dt` seconds, which is at most 0.5. Obstacles are the points of cars to stop for. */
  step(dt: number, obstacles: Point[] = []): void {
    if (dt <= 0) return;
    this.time += dt;
    const wanted = new Set<Way>();
    this.waiting = this.waiting.filter((car) => !this.admit(car, wanted));
    for (const car of this.cars) {
      if (car.away) this.comeBack(car, obstacles);
      else this.drive(car, dt, obstacles);
    }
  }

  /** Let a car through its junction, unless an earlier one has or wants a conflicting turn. */
  private admit(car: TownCar, wanted: Set<Way>): boolean {
    const { way: lane, start } = last(car);
    const end = start + lane.length;
    const light = lane.line?.light;
    const arrival = (end - HALF_CAR - car.odometer) / Math.max(car.speed, 1);
    if (light && (this.colour(light) !== "green" || this.colour(light, arrival) === "red"))
      return false;
    const open = lane.next.filter((turn) => hasRoom(turn.next[0]));
    if (open.length === 0) return false;
    const turn = open[Math.floor(draw(this.seed, car.index, car.junctions, 1) * open.length)];
    wanted.add(turn);
    if (turn.conflicts.some((other) => other.claims.length > 0 || wanted.has(other))) return false;
    claim(car, turn, end);
    claim(car, turn.next[0], end + turn.length);
    car.junctions++;
    return true;
  }

  private drive(car: TownCar, dt: number, obstacles: Point[]): void {
    const sight = car.speed * (car.speed / (2 * BRAKING) + HEADWAY) + 1;
    const careful = avoiding(car, sight, dt, obstacles);
    car.held = careful < Infinity;
    car.speed = Math.min(car.speed + ACCELERATION * dt, careful);
    for (const each of car.route) car.speed = Math.min(car.speed, this.allowed(each, dt));
    car.odometer += car.speed * dt;
    while (car.route.length > 2 && car.odometer >= car.route[2].start + CLEAR) release(car, 2);
    pose(car);
    const { way: lane, start } = last(car);
    const gap = start + lane.length - STOP_SHORT - car.odometer;
    const arrived = lane.line?.control === "stop" ? gap < 0.1 && car.speed < 0.1 : gap < sight;
    if (lane.next.length === 0) {
      car.away = gap + STOP_SHORT <= 0;
      if (car.away) release(car, car.route.length);
    } else if (arrived && staying(lane)[0].car === car && !this.waiting.includes(car)) {
      this.waiting.push(car);
    }
  }

  /** The speed that one way of a car's route allows: its bends, the car ahead and its line. */
  private allowed(own: Claim, dt: number): number {
    const { way, car } = own;
    const at = car.odometer - own.start;
    const i = at < 0 ? 0 : pointAfter(way, at);
    let speed = at < way.length ? safeSpeed(way.stations[i] - at, way.speeds[i], 0) : Infinity;
    if (at >= 0 && at < way.length)
      speed = Math.min(speed, Math.max(way.speeds[i - 1], way.speeds[i]));
    const ahead = way.claims[way.claims.indexOf(own) - 1];
    if (ahead) {
      const gap = ahead.car.odometer - ahead.start - at - SPACING;
      speed = Math.min(speed, safeSpeed(gap, ahead.car.speed, HEADWAY));
    }
    const light = way.line?.light;
    const red = light && at + HALF_CAR <= way.length && this.colour(light) === "red";
    if (red || (own === last(car) && way.next.length > 0)) {
      speed = Math.min(speed, safeSpeed(way.length - STOP_SHORT - at, 0, dt));
    }
    return speed;
  }

  private comeBack(car: TownCar, obstacles: Point[]): void {
    const chance = draw(this.seed, car.index, car.junctions++, 2);
    const lane = this.entrances[Math.floor(chance * this.entrances.length)];
    const crowded = lane.claims.some((other) => other.car.odometer - other.start < 2 * SPACING);
    if (crowded || !hasRoom(lane) || isNear(lane.points[0], obstacles, SPACING)) return;
    claim(car, lane, car.odometer);
    car.speed = Math.min(lane.speeds[0], safeSpeed(lane.length - STOP_SHORT, 0, HEADWAY));
    car.away = false;
    pose(car);
  }
}

/** The speed from which a car can still slow to `speed` within `gap`, after `reaction` seconds. */
function safeSpeed(gap: number, speed: number, reaction: number): number {
  const lag = BRAKING * reaction;
  return Math.sqrt(lag * lag + speed * speed + 2 * BRAKING * Math.max(gap, 0)) - lag;
}

/** The speed that the nearest obstacle on the car's path allows. */
function avoiding(car: TownCar, sight: number, dt: number, obstacles: Point[]): number {
  if (!isNear(car.point, obstacles, sight + SPACING + BERTH)) return Infinity;
  for (let ahead = BERTH; ahead < sight + SPACING; ahead++) {
    if (isNear(pointAhead(car, ahead), obstacles, BERTH)) {
      return safeSpeed(ahead + BERTH - SPACING - 1, 0, HEADWAY + dt);
    }
  }
  return Infinity;
}

function isNear([x, y, z]: Point, others: Point[], reach: number): boolean {
  return others.some((other) => Math.hypot(other[0] - x, other[1] - y, other[2] - z) < reach);
}

function claim(car: TownCar, way: Way, start: number): void {
  const made = { way, car, start };
  car.route.push(made);
  way.claims.push(made);
}

function release(car: TownCar, count: number): void {
  for (const each of car.route.splice(0, count)) {
    each.way.claims.splice(each.way.claims.indexOf(each), 1);
  }
}

function last(car: TownCar): Claim {
  return car.route[car.route.length - 1];
}

/** The claims on a lane of the cars that have not yet been let off it. */
function staying(lane: Way): Claim[] {
  return lane.claims.filter((each) => each === last(each.car));
}

/** A queue behind an obstacle could reach back into the junction, so nobody joins one. */
function hasRoom(lane: Way): boolean {
  const queue = staying(lane);
  return queue.length < lane.room && !queue.some((each) => each.car.held);
}

function pointAfter(way: Way, at: number): number {
  let i = 1;
  while (i < way.stations.length - 1 && way.stations[i] <= at) i++;
  return i;
}

function pointOn(way: Way, at: number): Point {
  const i = pointAfter(way, at);
  const share = (at - way.stations[i - 1]) / (way.stations[i] - way.stations[i - 1] || 1);
  return way.points[i - 1].map(
    (from, axis) => from + share * (way.points[i][axis] - from),
  ) as Point;
}

function pointAhead(car: TownCar, ahead: number): Point {
  const at = car.odometer + ahead;
  const { way, start } = car.route.find((each) => at < each.start + each.way.length) ?? last(car);
  return pointOn(way, at - start);
}

function pose(car: TownCar): void {
  const [back, front] = [pointAhead(car, -1), pointAhead(car, 1)];
  const step = front.map((to, axis) => to - back[axis]);
  car.point = pointAhead(car, 0);
  car.forward = step.map((part) => part / Math.hypot(...step)) as Point;
}

// The roads' `derived`, as far as traffic reads it.
type Line = { points: Point[]; stations: number[]; speeds: number[] };
type Light = { name: string; cycle: number; phases: { colour: string; end: number }[] };
interface Roads {
  lanes: (Line & { name: string; room: number; starts: number[]; entrance: boolean })[];
  turns: (Line & { from: string; to: string; circulates: boolean })[];
  conflicts: number[][];
  lights: Light[];
  stop_lines: { lanes: string[]; control: string; light: string | null }[];
}
