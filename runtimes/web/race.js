// The rules of the game: the grid, the countdown, rivals, respawns and traffic. It draws nothing.

const COUNTDOWN = 3;
const PATIENCE = 5; // Seconds that a rival may be stuck or off the track.
const GHOST = 3; // Seconds after a respawn in which a car passes through others.
const ITEM_RETURNS = 3;
const TOWN_CAR = { length: 4.5, width: 1.8 };

/** @typedef {{cars: number, laps: number, traffic: number, seed: number}} Settings */
/** @typedef {{kind: string, point: Point, size: number, heading: number, back: number}} Marker */

/** A car on the track, with its tracker and the driver that steers it if no player does. */
class Racer extends Car {
  stuck = 0;
  ghost = 0;
  items = 0;
  resets = 0;
  cut = false;

  /**
   * @param {Track} track
   * @param {number} number
   * @param {number} competence
   * @param {Settings} settings
   */
  constructor(track, number, competence, { laps, seed }) {
    super(track.vehicle);
    this.tracker = new Trackwright.Tracker(track, number, laps);
    this.driver = new Trackwright.Driver(track, number, competence, seed);
  }

  /**
   * To a pose, or else to where the tracker last had it.
   * @param {Pose} [pose]
   */
  respawn(pose) {
    const at = this.tracker.reset(pose);
    this.place(at);
    this.driver.place(at.point, at.sector);
    Object.assign(this, { stuck: 0, cut: false, ghost: pose ? 0 : GHOST });
    if (!pose) this.resets++;
  }

  /**
   * The pedals and the wheel that take it where its driver wants to go.
   * @param {number} dt
   * @param {{point: Point, speed: number}[]} others
   * @param {number} deficit
   * @returns {Controls}
   */
  autopilot(dt, others, deficit) {
    const { aim, speed } = this.driver.update(dt, this.point, this.speed, others, deficit);
    const [x, y] = [aim[0] - this.point[0], aim[1] - this.point[1]];
    const bend = (2 * Math.sin(Math.atan2(y, x) - this.heading)) / (Math.hypot(x, y) || 1);
    const throttle = within((speed - this.speed) / (0.02 * this.vehicle.top_speed), 1);
    return { throttle, steer: within(bend / this.tightest, 1) };
  }
}

class Race {
  /**
   * @param {Settings} settings
   * @param {Scenery} scenery
   * @param {Wall[]} walls
   * @param {Marker[]} markers
   */
  constructor(settings, scenery, walls, markers) {
    const { level } = DATA;
    this.scenery = scenery;
    this.walls = walls;
    this.markers = markers;
    /** Null in a level that has only a town. */
    this.track = level.tracks.length ? new Trackwright.Track(level) : null;
    /** Seconds since the start. */
    this.time = this.track ? -COUNTDOWN : 0;
    /** @type {Racer[]} */
    this.racers = this.track ? lineUp(this.track, settings) : [];
    /** @type {Car} */
    this.player = this.racers[this.racers.length - 1] ?? new Car(DATA.vehicle);
    this.cars = this.track ? this.racers : [this.player];
    if (!this.track) this.respawn(this.player);
    const grid = this.cars.map((car) => car.point);
    this.traffic = new Trackwright.Traffic(level, settings.traffic, settings.seed, grid);
    for (const marker of markers) marker.back = -Infinity;
  }

  /** @param {Car} car */
  respawn(car) {
    if (car instanceof Racer) return car.respawn();
    const [point, next] = DATA.level.roads.derived.lanes[0].points;
    car.place({ point, forward: [next[0] - point[0], next[1] - point[1], 0] });
  }

  /** @param {number} dt @param {Controls | null} controls Null lets the computer drive. */
  step(dt, controls) {
    this.time += dt;
    const obstacles = this.cars.filter((car) => this.meetsTraffic(car)).map((car) => car.point);
    this.traffic.step(dt, obstacles);
    if (this.time < 0) return;
    const town = this.traffic.cars.filter((car) => !car.away);
    for (const car of this.cars) {
      const finished = car instanceof Racer && car.tracker.finishTime !== null;
      const played = car === this.player && !finished ? controls : null;
      const rivals = this.cars.filter((other) => other !== car && isSolid(other) && isSolid(car));
      const others = this.meetsTraffic(car) ? [...rivals, ...town] : rivals;
      this.move(dt, car, played ?? this.autopilot(dt, car, others), others);
      if (car instanceof Racer) this.follow(dt, car, !played);
      this.land(dt, car);
    }
  }

  /**
   * In short moves, so that no car passes through a wall between two of them.
   * @param {number} dt
   * @param {Car} car
   * @param {Controls} controls
   * @param {{point: Point, forward: Point}[]} others
   */
  move(dt, car, controls, others) {
    const { length, width, top_speed } = car.vehicle;
    const reach = length + 3 * top_speed * dt;
    const walls = this.walls.filter((wall) => isNearWall(car, wall, reach));
    const near = others.filter((other) => isNear(car, other, reach + TOWN_CAR.length));
    const moves = Math.ceil((3 * Math.hypot(...car.velocity) * dt) / width) || 1;
    for (let i = 0; i < moves; i++) {
      car.drive(dt / moves, controls, this.track?.derived.boost);
      for (const other of near) car.hitCar(other, other instanceof Car ? other.vehicle : TOWN_CAR);
      for (const wall of walls) car.hitWall(wall);
      if (car instanceof Racer) this.collect(car);
    }
  }

  /**
   * By the track's Traffic rule. Away from the track, a car is simply driving in town.
   * @param {Car} car
   */
  meetsTraffic(car) {
    if (!(car instanceof Racer)) return true;
    return isSolid(car) && (DATA.level.tracks[0].traffic === "share" || car.tracker.offTrack);
  }

  /** @param {number} dt @param {Car} car @param {{point: Point, speed: number}[]} others */
  autopilot(dt, car, others) {
    if (!(car instanceof Racer && this.player instanceof Racer)) return { throttle: 0, steer: 0 };
    const seen = others.map((other) => {
      const rival = other instanceof Racer && other !== this.player ? other.driver : undefined;
      return { point: other.point, speed: other.speed, competence: rival?.competence };
    });
    return car.autopilot(dt, seen, this.player.tracker.progress - car.tracker.progress);
  }

  /**
   * Track a car, and put it back if it has fallen, or if the computer has lost its way.
   * @param {number} dt
   * @param {Racer} car
   * @param {boolean} automatic
   */
  follow(dt, car, automatic) {
    const { tracker, vehicle } = car;
    for (const { kind } of tracker.update(this.time, car.point)) {
      if (kind === "cut" || kind === "rejoin") car.cut = kind === "cut";
      if (kind === "finish" && !automatic) car.driver.place(car.point, tracker.sector);
    }
    if (tracker.finishTime !== null && !tracker.track.closed) return;
    const lost = tracker.offTrack || tracker.wrongWay || car.speed < 0.01 * vehicle.top_speed;
    car.stuck = automatic && lost ? car.stuck + dt : 0;
    car.ghost -= dt;
    const fallen = car.flying && car.point[2] < tracker.height - vehicle.length / 2;
    if (car.stuck > PATIENCE || (fallen && car.velocity[2] < 0 && !tracker.offTrack)) car.respawn();
  }

  /**
   * Find the ground under a car: the track's road, or else the scenery's.
   * @param {number} dt
   * @param {Car} car
   */
  land(dt, car) {
    const tracker = car instanceof Racer && !car.tracker.offTrack ? car.tracker : null;
    const beside = this.track?.derived.off_road ?? { grip_share: 0.55, speed_share: 0.5 };
    const sector = tracker?.track.sectors[tracker.sector];
    if (tracker && sector && !sector.isJump) {
      const onRoad = sector.gap(car.point) <= beside.margin;
      const road = onRoad ? tracker.track.derived.sectors[sector.index] : beside;
      const [left, right] = sector.across(sector.along(car.point));
      const bank =
        Math.abs(left[2] - right[2]) / Math.hypot(left[0] - right[0], left[1] - right[1]);
      const limit = road.speed_limit ?? Infinity;
      car.going = { grip: road.grip_share, speed: road.speed_share, limit, bank };
      return car.settle(dt, tracker.height);
    }
    const ground = this.scenery.groundAt(car.point, car.point[2] + car.vehicle.width);
    const going = ground?.going ?? { grip: beside.grip_share, speed: beside.speed_share };
    car.going = { ...going, limit: Infinity, bank: 0 };
    car.settle(dt, sector ? -1e9 : (ground?.height ?? car.point[2]));
  }

  /**
   * Give your own kinds of marker their effects here.
   * @param {Racer} car
   */
  collect(car) {
    const { width, length } = car.vehicle;
    for (const marker of this.markers) {
      if (!isNear(car, marker, (marker.size + width) / 2) || marker.back > this.time) continue;
      if (Math.abs(marker.point[2] - car.point[2]) > length / 2) continue;
      if (marker.kind === "boost") car.boost = 1;
      if (marker.kind === "item" && car.tracker.finishTime === null) {
        car.items++;
        marker.back = this.time + ITEM_RETURNS;
      }
    }
  }
}

/**
 * The player starts last, behind rivals that get better towards the back.
 * @param {Track} track
 * @param {Settings} settings
 */
function lineUp(track, settings) {
  const count = Math.max(1, Math.min(settings.cars, track.grid.length));
  const slots = track.closed ? track.grid.slice(0, count) : track.grid.slice(-count);
  return slots.map((slot, number) => {
    const racer = new Racer(track, number, (number + 1) / count, settings);
    racer.respawn(slot);
    return racer;
  });
}

/**
 * A sprint's finishers park in its run-out, where they must not stop the others.
 * @param {Car} car
 */
function isSolid(car) {
  if (!(car instanceof Racer)) return true;
  return car.ghost <= 0 && (car.tracker.finishTime === null || car.tracker.track.closed);
}

/** @param {{point: Point}} one @param {{point: Point}} other @param {number} reach */
function isNear({ point: a }, { point: b }, reach) {
  return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 < reach ** 2;
}

/** @param {Car} car @param {Wall} wall @param {number} reach */
function isNearWall({ point: [x, y] }, { from, to }, reach) {
  if (x + reach < Math.min(from[0], to[0]) || x - reach > Math.max(from[0], to[0])) return false;
  return y + reach > Math.min(from[1], to[1]) && y - reach < Math.max(from[1], to[1]);
}
