import { Excursion, History, type Kind, type Verdict } from "./excursion";
import { distance, mix, type Point, type Sector } from "./sector";
import type { Place, Pose, Track } from "./track";

export type TrackerEvent = { kind: Kind; time: number };

const STRIDES_PER_WIDTH = 20;
const MOST_STRIDES = 10000;
const MOST_CHANGES = 4; // In one stride, so that a path along a boundary cannot hold an update up.
const HALVINGS = 12;

/** Follows one car round a track. Give `update` its position every frame. */
export class Tracker {
  /** Metres since the start line, over all laps. It holds while the car is off track. */
  progress = 0;
  /** The first runs from the first update. A finished sprint is one lap. */
  readonly lapTimes: number[] = [];
  finishTime: number | null = null;
  wrongWay = false;
  private place: Place;
  private point: Point = [0, 0, 0];
  private time = -Infinity;
  private lapStart = 0;
  /** Whether it has ever been on the track. */
  private placed = false;
  /** Metres driven against the road. */
  private reversed = 0;
  private excursion: Excursion | null = null;
  private events: TrackerEvent[] = [];
  private readonly stride: number;
  private readonly history: History;

  /** `car` is the grid slot. A circuit finishes after `goal` laps, or never if that is 0. */
  constructor(
    readonly track: Track,
    readonly car = 0,
    readonly goal = 0,
  ) {
    this.stride = track.rules.width / STRIDES_PER_WIDTH;
    this.history = new History(this.stride);
    this.place = track.place(track.sectors[0], track.sectors[0].corners[0], 0);
  }

  get laps(): number {
    return this.lapTimes.length;
  }

  get sector(): number {
    return this.place.sector.index;
  }

  /** Of the road where the car was last tracked. A car that is far below it has fallen. */
  get height(): number {
    return this.place.sector.height(this.place.point);
  }

  get offTrack(): boolean {
    return this.excursion !== null;
  }

  /** Move the car in a straight line, and give the events on the way. The height is optional. */
  update(time: number, [x, y, z = NaN]: readonly number[]): TrackerEvent[] {
    if (!Number.isFinite(time + x + y + (z || 0)) || time < this.time) {
      throw new Error(
        `Car ${this.car} cannot be at ${[x, y, z]} at ${time} s, after ${this.time}.`,
      );
    }
    const to: Point = [x, y, z];
    if (this.time === -Infinity) this.start(time, to);
    const [since, from] = [this.time, this.point];
    const strides = Math.min(Math.ceil(distance(from, to) / this.stride), MOST_STRIDES);
    for (let i = 1; i < strides; i++) {
      this.strideTo(since + ((time - since) * i) / strides, mix(from, to, i / strides));
    }
    this.strideTo(time, to);
    const events = this.events;
    this.events = [];
    return events;
  }

  /** Put the car at a pose such as a grid slot, or else at its respawn. Move your car there too. */
  reset(pose = this.respawn()): Pose {
    const place = this.track.place(this.track.sectors[pose.sector], pose.point, pose.progress);
    // Checkpoints ahead of it are due again, but a failure path behind it is still road.
    if (!place.sector.loses || place.progress > this.history.furthest) {
      this.history.furthest = place.progress;
    }
    [this.point, this.reversed, this.wrongWay] = [pose.point, 0, false];
    this.enter(place);
    if (this.time > -Infinity) this.countLaps(this.time);
    return pose;
  }

  /** The middle of the road where the car was last tracked, or just beyond the gap of a jump. */
  respawn(): Pose {
    let { sector, u } = this.place;
    while (sector.isJump && sector.after.length && sector.after[0] !== this.sector) {
      sector = this.track.sectors[sector.after[0]];
      u = Math.min(this.track.vehicle.length / sector.length, 0.5);
    }
    const point = sector.centre(u);
    point[2] = sector.height(point);
    return this.track.pose(this.track.place(sector, point, this.place.progress));
  }

  private start(time: number, p: Point): void {
    this.time = this.lapStart = time;
    if (this.placed) return void this.countLaps(time);
    this.point = p;
    const spawn = this.firstPlace(p);
    // A car that is away from the track is judged as if it had left the nearest road.
    const place = spawn ?? this.track.place(this.track.nearest(p), p, 0);
    this.history.furthest = place.progress;
    this.enter(place);
    this.placed = Boolean(spawn);
    if (!spawn) this.apply({ kind: "off_track" }, time, p);
  }

  /** On a road if it can be, and then nearest to the start. So the grid is behind the line. */
  private firstPlace(p: Point): Place | undefined {
    const sectors = this.track.onDeck(this.track.around(p), p);
    const rank = (a: Place, b: Place) =>
      a.sector.gap(p) - b.sector.gap(p) ||
      a.sector.route - b.sector.route ||
      Math.abs(a.progress) - Math.abs(b.progress);
    return sectors.map((each) => this.track.place(each, p, 0)).sort(rank)[0];
  }

  /** Make a short move, halving it to find the moment of each change. */
  private strideTo(time: number, to: Point): void {
    for (let change = 0; change < MOST_CHANGES; change++) {
      let verdict = this.judge(to);
      if (!verdict) break;
      const [since, from] = [this.time, this.point];
      let [before, after] = [0, 1];
      for (let i = 0; i < HALVINGS; i++) {
        const middle = (before + after) / 2;
        const answer = this.judge(mix(from, to, middle));
        if (answer) [after, verdict] = [middle, answer];
        else before = middle;
      }
      this.advance(since + before * (time - since), mix(from, to, before));
      if (!this.isParked())
        this.apply(verdict, since + after * (time - since), mix(from, to, after));
    }
    this.advance(time, to);
  }

  /** Past a sprint's finish there is no road to track a car on. */
  private isParked(): boolean {
    return this.finishTime !== null && !this.track.closed;
  }

  /** What moving a short way would change, other than passing gates. */
  private judge(p: Point): Verdict | null {
    if (this.isParked()) return null;
    const track = this.track;
    if (this.excursion) {
      // A car on its way to the start gains nothing by where it first meets the track.
      const place = !this.placed && this.firstPlace(p);
      const free = Math.max(this.progress, 0) + this.excursion.tolerance;
      const joins = place && place.progress <= free && this.history.isRoad(place);
      return joins ? { kind: "rejoin", place } : this.excursion.judge(this.point, p);
    }
    const followed = track.follow(this.place.sector, p);
    const sector = followed ?? this.place.sector;
    const stays = followed && this.isRoad(sector, p);
    if (stays && (!sector.beside.length || sector.holds(p))) return null;
    const beside = sector.beside.map((i) => track.sectors[i]).filter((x) => this.isRoad(x, p));
    let others = beside.filter((each) => each.holds(p));
    if (!others.length && !stays) others = track.around(p).filter((x) => beside.includes(x));
    const [other] = track.onDeck([...others, sector], p);
    if (other === sector) return stays ? null : { kind: "off_track" };
    return { kind: "route_changed", place: track.place(other, p, this.progress) };
  }

  private isRoad(sector: Sector, p: Point): boolean {
    return !sector.loses || this.history.isRoad(this.track.place(sector, p, this.progress));
  }

  private apply({ kind, place, saved = 0 }: Verdict, time: number, p: Point): void {
    [this.time, this.point] = [time, p];
    this.events.push({ kind, time });
    if (place) {
      if (!this.placed) this.history.furthest = place.progress;
      this.history.saved += saved;
      this.enter(place);
      this.countLaps(time);
    } else if (this.excursion) this.excursion.cut = true;
    else {
      const left = this.track.place(this.place.sector, p, this.progress);
      this.excursion = new Excursion(this.track, this.history, left);
    }
  }

  private enter(place: Place): void {
    this.place = place;
    this.progress = place.progress;
    this.placed = true;
    this.excursion = null;
    if (!place.sector.loses) this.history.furthest = Math.max(this.history.furthest, this.progress);
  }

  /** Make a short move on which there is no verdict. */
  private advance(time: number, p: Point): void {
    const { track, time: since, point: from, place: last } = this;
    this.time = time;
    this.point = p;
    if (this.excursion) this.excursion.driven += distance(from, p);
    const goal = this.excursion || this.isParked() ? null : track.follow(last.sector, p);
    if (!goal) return;
    this.enter(track.place(goal, p, last.progress));
    const leaving = (sector: Sector) => {
      const share = sector.pastExit(from) / (sector.pastExit(from) - sector.pastExit(p));
      return since + Math.min(Math.max(share || 0, 0), 1) * (time - since);
    };
    // Metres along the road, and not progress, which runs backwards on a failure path.
    let gained = this.place.u * goal.length - last.u * last.sector.length;
    const forwards = last.sector.pastExit(p) >= 0;
    for (let at = last.sector; at !== goal; ) {
      const next = track.next(at, forwards) ?? goal;
      gained += forwards ? at.length : -next.length;
      if (forwards && at.stations[1] === track.length) this.countLaps(leaving(at));
      at = next;
    }
    const [reversed, limit] = [this.reversed - gained, track.rules.wrong_way];
    if (reversed > limit && !this.wrongWay) {
      const share = (this.reversed - limit) / gained;
      this.events.push({ kind: "wrong_way", time: since + share * (time - since) });
    }
    this.wrongWay = reversed > (this.wrongWay ? 0 : limit);
    this.reversed = Math.min(Math.max(reversed, 0), limit);
    if (!goal.after.length && goal.pastExit(p) >= 0) {
      this.finishTime = leaving(goal);
      this.lapTimes.push(this.finishTime - this.lapStart);
      this.events.push({ kind: "finish", time: this.finishTime });
    }
  }

  /** Laps that end at once, as after a reset far ahead, share their time. */
  private countLaps(time: number): void {
    const lapTime = (time - this.lapStart) / (this.place.turns - this.laps);
    while (this.place.turns > this.laps && this.finishTime === null) {
      this.lapTimes.push(lapTime);
      this.lapStart = time;
      this.events.push({ kind: "lap", time });
      if (this.laps === this.goal) {
        this.finishTime = time;
        this.events.push({ kind: "finish", time });
      }
    }
  }
}

/** The leader first: finishers by their time, the rest by progress, and ties by grid slot. */
export function standings(trackers: readonly Tracker[]): Tracker[] {
  const finish = (each: Tracker) => each.finishTime ?? Number.MAX_VALUE;
  const distance = (each: Tracker) => (each.finishTime === null ? each.progress : 0);
  const rank = (a: Tracker, b: Tracker) =>
    finish(a) - finish(b) || distance(b) - distance(a) || a.car - b.car;
  return [...trackers].sort(rank);
}
