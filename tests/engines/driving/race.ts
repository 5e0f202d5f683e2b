// A race of simple cars with limited grip, which measures how their drivers behave.
import { Driver, type Point, Track, Tracker } from "../../../runtimes/typescript";
import { distance, type Json } from "../../../runtimes/typescript/sector";
import type { Pose } from "../../../runtimes/typescript/track";

export interface Trial {
  competences: number[];
  laps: number;
  seed?: number;
  levers?: Record<number, boolean>;
  /** The player's lead, as every driver is told it. */
  deficit?: number;
  /** Cars that stand still. Each is a point in metres on Blender's axes. */
  parked?: Point[];
  /** At each progress in turn, car 0 is moved to the left, and may then be respawned. */
  shoves?: { progress: number; left: number; respawn?: boolean }[];
  /** Leave the drivers to judge each other by speed. */
  anonymous?: boolean;
  /** The time limit, in seconds. */
  seconds?: number;
  /** Keep each call to the drivers, with its answer. */
  record?: boolean;
}

const G = 9.81;
const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(value, high));

class Car {
  point: Point = [0, 0, 0];
  heading = 0;
  speed = 0;
  climb = 0;
  flying = false;
  lost = 0;
  resets = 0;
  offRoad = 0;
  routes: number[] = [];

  constructor(
    readonly track: Track,
    readonly tracker: Tracker,
    readonly driver: Driver,
  ) {}

  put(pose: Pose): void {
    this.point = [...pose.point];
    this.heading = Math.atan2(pose.forward[1], pose.forward[0]);
    this.speed = this.climb = this.lost = 0;
    this.driver.place(pose.point, pose.sector);
  }

  /** How far the middle of the car is from any road. */
  gap(): number {
    const { sectors } = this.track;
    const at = sectors[this.tracker.sector];
    if (at.holds(this.point)) return 0;
    const near = [at.index, ...at.after, ...at.before, ...at.beside];
    return Math.min(...near.map((each) => sectors[each].gap(this.point)));
  }

  /** Pure pursuit. Turning and the pedals share one circle of grip. */
  drive(dt: number, aim: Point, wanted: number): void {
    const { vehicle, derived, sectors } = this.track;
    const parked = !this.track.closed && this.tracker.finishTime !== null;
    const off = !parked && this.gap() > vehicle.width / 4;
    if (off) this.offRoad += dt;
    const ground = off ? derived.off_road : derived.sectors[this.tracker.sector];
    const tyres = this.flying ? 0 : vehicle.grip * ground.grip_share;
    const [x, y] = [aim[0] - this.point[0], aim[1] - this.point[1]];
    const angle = Math.atan2(y, x) - this.heading;
    const lock = Math.tan((vehicle.steering * Math.PI) / 180) / vehicle.wheelbase;
    const arc = (2 * Math.sin(angle)) / Math.hypot(x, y);
    const under = sectors[this.tracker.sector];
    const [left, right] = under.across(under.along(this.point));
    const bank = (Math.sign(arc) * (right[2] - left[2])) / distance(left, right);
    const grip = tyres && Math.max((tyres + G * bank) / Math.max(1 - (tyres * bank) / G, 0.2), 1);
    const most = Math.min(lock, grip / (this.speed ** 2 + 1e-9));
    const bend = clamp(Math.cos(angle) > 0 ? arc : Math.sign(arc) * lock, -most, most);
    const lag = 0.3 * Math.sqrt(vehicle.length / vehicle.grip);
    const push = clamp((wanted - this.speed) / lag, -vehicle.braking, vehicle.acceleration);
    const share = Math.min(1, grip / (Math.hypot(push, bend * this.speed ** 2) + 1e-9));
    this.speed = Math.max(this.speed + push * share * dt, 0);
    this.heading += bend * share * this.speed * dt;
    this.point[0] += Math.cos(this.heading) * this.speed * dt;
    this.point[1] += Math.sin(this.heading) * this.speed * dt;

    // It flies only over a jump, and until it is down again.
    const sector = this.track.follow(sectors[this.tracker.sector], this.point);
    const road = sector ? sector.height(this.point) : this.point[2];
    const fallen = this.point[2] + (this.climb - G * dt) * dt;
    const short = fallen < road - vehicle.width / 2;
    if (sector?.isJump || (this.flying && (fallen > road || short))) {
      [this.flying, this.climb, this.point[2]] = [true, this.climb - G * dt, fallen];
      if (short && !sector?.isJump) this.lost = Infinity;
    } else {
      this.climb = this.flying ? 0 : (road - this.point[2]) / dt;
      [this.flying, this.point[2]] = [false, road];
    }
  }

  /** Another point, as metres ahead and to the left. */
  sees(point: Point): [number, number] {
    const [x, y] = [point[0] - this.point[0], point[1] - this.point[1]];
    const [cos, sin] = [Math.cos(this.heading), Math.sin(this.heading)];
    return [x * cos + y * sin, y * cos - x * sin];
  }

  touches(point: Point): boolean {
    const { length, width } = this.track.vehicle;
    const [ahead, left] = this.sees(point);
    const level = Math.abs(point[2] - this.point[2]) < width;
    return level && Math.abs(ahead) < length && Math.abs(left) < width;
  }
}

export function race(level: Json, trial: Trial) {
  const track = new Track(level);
  const { length, width, grip } = track.vehicle;
  const beat = Math.sqrt(length / grip);
  const dt = Math.min(1 / 30, beat / 12);
  const calls: Json[] = [];
  // The most values of the paths that one update reads.
  let [reads, mostReads] = [0, 0];
  for (const path of trial.record ? track.derived.paths : []) {
    for (const [key, column] of Object.entries(path)) {
      const get = (values: Json, index: string) => ++reads && values[index];
      if (Array.isArray(column)) path[key] = new Proxy(column, { get });
    }
  }
  const put = (car: Car, pose: Pose) => {
    car.put(pose);
    if (trial.record) calls.push({ car: car.driver.car, point: pose.point, sector: pose.sector });
  };
  const slots = track.closed ? track.grid : track.grid.slice(-trial.competences.length);
  const cars = trial.competences.map((competence, index) => {
    const driver = new Driver(track, index, competence, trial.seed ?? 0);
    const car = new Car(track, new Tracker(track, index, trial.laps), driver);
    put(car, car.tracker.reset(slots[index]));
    driver.levers = trial.levers ?? {};
    return car;
  });
  const parked = (trial.parked ?? []).map((point) => ({ point, speed: 0 }));
  const shoves = [...(trial.shoves ?? [])];
  const [touched, leaders] = [new Map<string, number>(), new Map<string, boolean>()];
  const contacts: Json[] = [];
  const resets: Json[] = [];
  let passes = 0;
  const racing = (car: Car) => car.tracker.finishTime === null;
  const limit = trial.seconds ?? 30 + 5 * trial.laps * track.derived.lap_time;
  const going = (car: Car) => racing(car) || (!track.closed && car.speed > 0.01 * length);
  for (let time = 0; time < limit && cars.some(going); time += dt) {
    if (shoves.length && cars[0].tracker.progress >= shoves[0].progress) {
      const [{ left, respawn }] = shoves.splice(0, 1);
      cars[0].point[0] -= Math.sin(cars[0].heading) * left;
      cars[0].point[1] += Math.cos(cars[0].heading) * left;
      if (respawn) put(cars[0], cars[0].tracker.reset());
    }
    const seen = cars.map(({ point, speed, driver }) => ({
      point: [...point] as Point,
      speed,
      competence: trial.anonymous ? undefined : driver.competence,
    }));
    cars.forEach((car, index) => {
      const others = [...seen.filter((_, i) => i !== index), ...parked];
      const { point, speed } = seen[index];
      reads = 0;
      const plan = car.driver.update(dt, point, speed, others, trial.deficit);
      if (trial.record) calls.push({ car: index, dt, point, speed, others, plan });
      mostReads = Math.max(mostReads, reads);
      car.drive(dt, plan.aim, plan.speed);
      const events = car.tracker.update(time + dt, car.point);
      if (!racing(car) && !track.closed) return;
      if (racing(car)) car.routes = [...car.driver.taken];
      const stuck = car.tracker.offTrack || car.speed < (0.05 * length) / beat;
      car.lost = stuck || car.lost === Infinity ? car.lost + dt : 0;
      if (car.lost > 10 * beat || events.some((each) => each.kind === "cut")) {
        if (racing(car)) resets.push({ time, car: index, point: [...car.point] });
        put(car, car.tracker.reset());
      }
    });
    // Cars go through each other, so every contact is the drivers' own doing.
    cars.forEach((car, i) => {
      [...cars, ...parked].forEach((other, j) => {
        if (j <= i || distance(car.point, other.point) > 4 * length) return;
        const pair = `${i} ${j}`;
        const rival: Car | undefined = cars[j];
        const lead = rival ? car.tracker.progress - rival.tracker.progress : 0;
        const crossing = Math.abs(lead) % track.length > 10 * length && !rival?.tracker.offTrack;
        const lapped = track.length - (Math.abs(lead) % track.length) < 10 * length;
        if (
          car.touches(other.point) &&
          (rival?.touches(car.point) ?? true) &&
          (!crossing || lapped)
        ) {
          if (time - (touched.get(pair) ?? -Infinity) > 2 * beat) {
            contacts.push({
              time,
              pair,
              at: car.sees(other.point),
              speeds: [car.speed, other.speed],
            });
          }
          touched.set(pair, time);
        }
        if (!rival || !racing(car) || !racing(rival) || Math.abs(lead) < length) return;
        const [ahead, left] = car.sees(rival.point);
        const close = Math.abs(ahead) < 2 * length && Math.abs(left) < 5 * width;
        if (close && time > 10 * beat && leaders.get(pair) === lead < 0) passes++;
        leaders.set(pair, lead > 0);
      });
    });
  }
  const results = cars.map(({ tracker, driver, routes, offRoad, speed, point }) => {
    return { time: tracker.finishTime, routes, taken: driver.taken, offRoad, speed, point };
  });
  return { cars: results, passes, contacts, resets, calls, mostReads };
}
