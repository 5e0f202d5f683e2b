import { distance, type Json, type Point, type Sector } from "./sector";
import { ShortestWays } from "./shortest_way";
import type { Place, Track } from "./track";

export type Kind =
  "lap" | "finish" | "off_track" | "rejoin" | "cut" | "wrong_way" | "route_changed";

/** A change in how a car is tracked. It goes on from `place`, having `saved` so many metres. */
export type Verdict = { kind: Kind; place?: Place; saved?: number };

/** What the cut rules remember of a car, from one spell off the track to the next. */
export class History {
  furthest = -Infinity;
  saved = 0;
  savedAt = 0;

  constructor(private readonly slack: number) {}

  /** Going up a failure path gains progress, so it is road only as far as the car has been. */
  isRoad(place: Place): boolean {
    return !place.sector.loses || place.progress <= this.furthest + this.slack;
  }
}

/** One spell beyond the run-off: where the car may come back, and what is a cut. */
export class Excursion {
  cut = false;
  driven = 0;
  readonly tolerance: number;
  private readonly width: number;
  /** What earlier cuts have left of the tolerance. */
  private readonly allowance: number;
  /** How far above the road it left, because a car's origin may be at any height. */
  private readonly above: number;
  /** The progress at its next checkpoint, and at the next that the artist marked. */
  private readonly due: number;
  private readonly dueMarked: number;
  private readonly ways: ShortestWays;
  private measured?: { place: Place; way: number };

  constructor(
    private readonly track: Track,
    private readonly history: History,
    private readonly left: Place,
  ) {
    const [entry, exit] = left.sector.widths;
    this.width = entry + left.u * (exit - entry);
    this.tolerance = track.rules.tolerance ?? this.width;
    const repaid = this.tolerance * Math.max(history.furthest - history.savedAt, 0);
    history.saved = Math.max(history.saved - repaid / track.rules.refill, 0);
    history.savedAt = history.furthest;
    this.allowance = Math.max(this.tolerance - history.saved, 0);
    this.above = left.point[2] - left.sector.height(left.point);
    this.ways = new ShortestWays(track, left);
    const checkpoints: Json[] = track.derived.checkpoints;
    this.due = this.firstOf([{ station: 0 }, ...checkpoints]);
    this.dueMarked = this.firstOf(checkpoints.filter((each) => each.node !== null));
  }

  /** What a short move would bring about. */
  judge(from: Point, p: Point): Verdict | null {
    const places: Place[] = [];
    for (const sector of this.track.onDeck(this.track.around(p), p)) {
      const place = this.place(sector, p);
      if (this.history.isRoad(place)) places.push(place);
    }
    if (places.length > 1) places.sort((a, b) => Math.abs(this.gain(a)) - Math.abs(this.gain(b)));
    for (const place of places) {
      const saved = this.saving(place, from);
      if (saved < Infinity) return { kind: "rejoin", place, saved };
    }
    if (this.cut) return null;
    // Another stretch's run-off, or the ground beneath its bridge, is not yet a return to it.
    const place = places.find((x) => x.sector.holds(p) && !this.isUnder(x) && !this.isOver(x));
    if (!place) return null;
    const [x, y] = this.track.pose(place).forward;
    const along = x * (p[0] - from[0]) + y * (p[1] - from[1]) > distance(from, p) / 2;
    // The way to a checkpoint may lead across any road, and a drift over an earlier leg is free.
    if (this.gain(place) > 0) return along || !this.track.byCheckpoints ? { kind: "cut" } : null;
    return along ? { kind: "rejoin", place } : null;
  }

  private firstOf(checkpoints: Json[]): number {
    const [{ length, closed, unit }, { furthest }] = [this.track, this.history];
    const lap = closed ? Math.floor(furthest / length) * length : 0;
    const ahead = checkpoints.map((each) => lap + each.station / unit);
    return Math.min(...ahead.map((at) => (at > furthest ? at : closed ? at + length : Infinity)));
  }

  private place(sector: Sector, p: Point): Place {
    if (this.track.byCheckpoints) {
      const ahead = this.track.place(sector, p, this.due - this.track.length / 2);
      if (this.gain(ahead) >= 0 && this.history.isRoad(ahead)) return ahead;
    }
    return this.track.place(sector, p, this.left.progress);
  }

  private gain(place: Place): number {
    return place.progress - this.left.progress;
  }

  private isUnder({ sector, point }: Place): boolean {
    return point[2] - sector.height(point) < Math.min(this.above, 0) - this.track.rules.deck;
  }

  private isOver({ sector, point }: Place): boolean {
    const ceiling = Math.max(this.above, 0) + this.track.rules.deck;
    return this.track.byCheckpoints && point[2] - sector.height(point) > ceiling;
  }

  /** The metres that coming back there saves, or Infinity if the car may not. */
  private saving(place: Place, from: Point): number {
    const gain = this.gain(place);
    if (this.track.byCheckpoints) {
      if (place.progress >= this.dueMarked || this.isUnder(place)) return Infinity;
      if (gain >= 0 && place.progress < this.due && !this.isOver(place)) return 0;
    }
    let driven = this.driven + distance(from, place.point);
    if (this.cut) {
      const isBack = -Math.max(this.tolerance, this.width) <= gain && gain <= this.allowance;
      if (isBack) return Math.max(gain - driven, 0);
      // A car that only drifted over another leg comes back to its own from the side.
      if (this.track.follow(place.sector, from)) return Infinity;
      driven = distance(this.left.point, place.point);
    }
    if (gain <= driven) return gain < -this.tolerance - driven ? Infinity : 0;
    if (Math.min(gain, this.leastWay(place)) > driven + this.allowance) return Infinity;
    this.measured = { place, way: this.ways.lengthTo(place) };
    const saved = Math.max(Math.min(gain, this.measured.way) - driven, 0);
    return saved <= this.allowance ? saved : Infinity;
  }

  /** A quick bound from the way that was last measured, which changes only as its end moves. */
  private leastWay({ sector, point, progress }: Place): number {
    if (this.measured?.place.sector.route !== sector.route) return 0;
    const { place, way } = this.measured;
    return way - distance(place.point, point) - Math.abs(place.progress - progress);
  }
}
