"use strict";
var Trackwright = (() => {
  var __defProp = Object.defineProperty;
  var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
  var __getOwnPropNames = Object.getOwnPropertyNames;
  var __hasOwnProp = Object.prototype.hasOwnProperty;
  var __export = (target, all) => {
    for (var name in all)
      __defProp(target, name, { get: all[name], enumerable: true });
  };
  var __copyProps = (to, from, except, desc) => {
    if (from && typeof from === "object" || typeof from === "function") {
      for (let key2 of __getOwnPropNames(from))
        if (!__hasOwnProp.call(to, key2) && key2 !== except)
          __defProp(to, key2, { get: () => from[key2], enumerable: !(desc = __getOwnPropDesc(from, key2)) || desc.enumerable });
    }
    return to;
  };
  var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

  // runtimes/typescript/index.ts
  var index_exports = {};
  __export(index_exports, {
    Driver: () => Driver,
    Track: () => Track,
    Tracker: () => Tracker,
    Traffic: () => Traffic,
    draw: () => draw,
    ground: () => ground,
    standings: () => standings
  });

  // runtimes/typescript/chance.ts
  function draw(seed, a, b, c) {
    let hash = 0;
    for (const key2 of [seed, a, b, c]) {
      hash = (hash ^ key2) + 2654435769;
      hash = Math.imul(hash ^ hash >>> 16, 569420461);
      hash = Math.imul(hash ^ hash >>> 15, 1935289751);
      hash ^= hash >>> 15;
    }
    return (hash >>> 0) / 2 ** 32;
  }

  // runtimes/typescript/sector.ts
  function distance(a, b) {
    return Math.sqrt((b[0] - a[0]) * (b[0] - a[0]) + (b[1] - a[1]) * (b[1] - a[1]));
  }
  function mix(a, b, t) {
    return [a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1]), a[2] + t * (b[2] - a[2])];
  }
  function side(a, b, p) {
    return (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]);
  }
  function nearest(a, b, p) {
    const dx = b[0] - a[0];
    const dy = b[1] - a[1];
    const share = ((p[0] - a[0]) * dx + (p[1] - a[1]) * dy) / (dx * dx + dy * dy || 1);
    return mix(a, b, Math.min(Math.max(share, 0), 1));
  }
  var Sector = class {
    constructor(index, derived, point, unit) {
      this.index = index;
      const record = derived.sectors[index];
      this.route = record.route;
      this.length = record.length / unit;
      this.isJump = record.span === "jump";
      this.corners = record.corners.map(point);
      this.surfaces = record.crease?.map((each) => each.map(point)) ?? [this.corners];
      this.doors = derived.sector_reaches[index].map((each) => each.map(point));
      this.stations = derived.sector_stations[index].map((each) => each / unit);
      this.widths = derived.sector_widths[index].map((each) => each / unit);
      this.loses = this.stations[1] < this.stations[0];
      [this.after, this.before, this.beside, this.touching] = derived.sector_neighbours[index];
      this.middle = this.centre(0.5);
      this.radius = Math.max(...this.corners.map((corner) => distance(corner, this.middle)));
    }
    /** Zero or more once a point is past the gate, as is `pastExit`. */
    pastEntry(p) {
      return side(this.corners[0], this.corners[1], p);
    }
    pastExit(p) {
      return side(this.corners[3], this.corners[2], p);
    }
    holds(p) {
      const [a, b, c, d] = this.corners;
      return side(a, b, p) >= 0 && side(d, c, p) < 0 && side(b, c, p) >= 0 && side(d, a, p) >= 0;
    }
    /** How far outside a point is. */
    gap(p) {
      let least = Infinity;
      for (let i = 0; i < 4; i++) {
        const a = this.corners[i];
        const b = this.corners[(i + 1) % 4];
        if (side(a, b, p) < 0) least = Math.min(least, distance(p, nearest(a, b, p)));
      }
      return least < Infinity ? least : 0;
    }
    /** A point's `u`. The textbook form of this root divides by zero where the gates are parallel. */
    along(p) {
      const [entry, exit] = [this.pastEntry(p), this.pastExit(p)];
      if (entry <= 0 || exit >= 0) return entry <= 0 ? 0 : 1;
      const [a, b, c, d] = this.corners;
      const bend = (c[0] - b[0]) * (d[1] - a[1]) - (c[1] - b[1]) * (d[0] - a[0]);
      const slope = entry - exit - bend;
      const divisor = slope + Math.sqrt(Math.abs(slope * slope + 4 * bend * entry));
      return divisor > 2 * entry ? 2 * entry / divisor : 1;
    }
    /** The road's left and right edges at `u`. */
    across(u, corners = this.corners) {
      return [mix(corners[0], corners[3], u), mix(corners[1], corners[2], u)];
    }
    centre(u) {
      const edges = this.across(u);
      return mix(edges[0], edges[1], 0.5);
    }
    /** Of the road at a point, or of its nearer edge. At a crease it is the upper of two surfaces. */
    height(p) {
      const edges = this.surfaces.map((corners) => this.across(this.along(p), corners));
      return Math.max(...edges.map(([left, right]) => nearest(left, right, p)[2]));
    }
  };

  // runtimes/typescript/spot.ts
  var Spot = class _Spot {
    constructor(track, route, at) {
      this.track = track;
      this.route = route;
      this.at = at;
      this.path = track.derived.paths[route];
      const { points } = this.path;
      this.index = Math.max(0, Math.min(Math.floor(at), points.length - 2));
      const [a, b] = [track.point(points[this.index]), track.point(points[this.index + 1])];
      this.point = mix(a, b, at - this.index);
      const length = Math.hypot(b[0] - a[0], b[1] - a[1]);
      this.forward = [(b[0] - a[0]) / length, (b[1] - a[1]) / length];
    }
    get sector() {
      return this.path.sectors[this.index];
    }
    /** The value here of a column of lengths or speeds. */
    read(column) {
      const [a, b] = [this.path[column][this.index], this.path[column][this.index + 1]];
      return (a + (b - a) * Math.max(0, Math.min(this.at - this.index, 1))) / this.track.unit;
    }
    /** So many metres further on. It takes no turnoff. */
    moved(metres) {
      let { route, path } = this;
      let at = this.at + metres * this.track.unit / path.spacing;
      while (path.then && at >= path.points.length) {
        at += path.then.onto - path.points.length;
        route = path.then.route;
        path = this.track.derived.paths[route];
      }
      return new _Spot(this.track, route, at);
    }
    /** How far a point is ahead of this place. */
    ahead(point) {
      const [x, y] = this.forward;
      return (point[0] - this.point[0]) * x + (point[1] - this.point[1]) * y;
    }
    /** The same, counted in the path's points. */
    steps(point) {
      return this.ahead(point) * this.track.unit / this.path.spacing;
    }
    /** How far a point is to the left of this place. */
    side(point) {
      const [x, y] = this.forward;
      return (point[1] - this.point[1]) * x - (point[0] - this.point[0]) * y;
    }
    /** How far a point is from where a whole car is on the road. */
    outside(point) {
      const side2 = this.side(point);
      return Math.abs(side2 - this.within(side2));
    }
    /** The nearest distance to the left at which a whole car is on the road. The path always is. */
    within(side2) {
      const half = 0.6 * this.track.vehicle.width;
      const [left, right] = [this.read("left") - half, this.read("right") - half];
      return Math.max(Math.min(-right, 0), Math.min(side2, Math.max(left, 0)));
    }
    beside(side2) {
      const [x, y, z] = this.point;
      return [x - this.forward[1] * side2, y + this.forward[0] * side2, z];
    }
  };

  // runtimes/typescript/driver.ts
  var AIM_BEATS = 0.6;
  var LAG_BEATS = 0.4;
  var CLOSING_BEATS = 4;
  var LANE_WIDTHS = 1.55;
  var CLEAR_WIDTHS = 1.25;
  var BRAKING_SHARE = 0.45;
  var GIVING_WAY = 0.85;
  var Driver = class {
    constructor(track, car, competence, seed) {
      this.track = track;
      this.car = car;
      this.competence = competence;
      this.seed = seed;
      /** Whether each lever is open, by its fork's node id. The others stand as they were authored. */
      this.levers = {};
      /** The fork's node id for each branch taken. */
      this.taken = [];
      this.turnoff = 0;
      // The next one to decide on this path.
      this.road = 0;
      // The route of the sector under the car.
      this.lane = 0;
      this.here = new Spot(track, 0, 0);
      this.visits = track.derived.forks.map(() => 0);
      this.beat = Math.sqrt(track.vehicle.length / track.vehicle.grip);
    }
    /** Call this on the grid and after each respawn. */
    place(point, sector) {
      const { route } = this.track.sectors[sector];
      let here = new Spot(this.track, route, this.track.derived.sector_points[sector]);
      for (let i = 0; i < 3; i++) here = new Spot(this.track, route, here.at + here.steps(point));
      this.lane = here.side(point);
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
    update(dt, point, speed, others = [], deficit = -Infinity) {
      if (!Number.isFinite(dt + point[0] + point[1] + point[2] + speed + this.competence)) {
        throw new Error(`Driver ${this.car} needs numbers: ${[dt, point, speed, this.competence]}.`);
      }
      this.advance(point, deficit);
      const { length } = this.track.vehicle;
      const pace = Math.max(speed, 0);
      const target = this.here.moved(length + pace * AIM_BEATS * this.beat);
      const rivals = others.flatMap((other) => this.sight(other, point, pace) ?? []);
      const side2 = this.here.side(point);
      const wanted = this.chooseLane(target, side2, pace, rivals);
      const shift = dt * this.track.vehicle.width / this.beat;
      this.lane += Math.max(-shift, Math.min(wanted - this.lane, shift));
      this.lane = target.within(this.lane);
      return { aim: target.beside(this.lane), speed: this.chooseSpeed(target, point, pace, rivals) };
    }
    advance(point, deficit) {
      const { sectors, derived, vehicle } = this.track;
      this.turn(deficit);
      const { route, at } = this.here;
      this.here = new Spot(this.track, route, at + Math.max(this.here.steps(point), 0));
      if (this.here.outside(point) > vehicle.width) {
        const other = sectors[this.here.sector].beside.find((each) => sectors[each].holds(point));
        if (other !== void 0) this.place(point, other);
      }
      this.turn(deficit);
      const road = sectors[this.here.sector].route;
      if (road > this.road) this.taken.push(derived.forks.find((x) => x.route === road).node);
      this.road = road;
    }
    /** Decide the forks that are due, and go on from the end of a path. */
    turn(deficit) {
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
    join(route, onto, beyond = 0) {
      this.here = new Spot(this.track, route, onto + beyond);
      this.turnoff = this.here.path.turnoffs.filter((each) => each.at < onto).length;
    }
    takes(index, deficit) {
      const fork = this.track.derived.forks[index];
      const visit = this.visits[index]++;
      if (fork.mode === "chance")
        return draw(this.seed, this.car, fork.node, visit) < fork.probability;
      if (fork.mode === "lead") return deficit >= fork.lead / this.track.unit;
      return this.levers[fork.node] ?? fork.open;
    }
    pace(spot) {
      const [novice, expert] = [spot.read("novice") ** 2, spot.read("expert") ** 2];
      return Math.sqrt(novice + (expert - novice) * Math.max(0, Math.min(this.competence, 1)));
    }
    /** Nothing for its own car, or one that is out of reach, on another road or on another deck. */
    sight(other, point, speed) {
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
      if (astray || !close && spot.outside(other.point) > 2 * width) return;
      const level = (height) => Math.abs(other.point[2] - height) < this.track.rules.deck;
      if (!(close && level(point[2])) && !level(this.track.sectors[spot.sector].height(other.point)))
        return;
      const share = other.speed / (this.pace(spot) + 1e-6);
      const judged = other.competence === void 0 || share < 0.5;
      const edge = judged ? share - 1 : other.competence - this.competence;
      ahead -= this.here.ahead(point);
      return { spot, ahead, side: spot.side(other.point), speed: Math.max(other.speed, 0), edge };
    }
    /** As near to the path as the cars alongside and those to be passed allow. */
    chooseLane(target, side2, speed, rivals) {
      const { length, width } = this.track.vehicle;
      const apart = LANE_WIDTHS * width;
      let [low, high] = [-Infinity, Infinity];
      let nudge = 0;
      for (const rival of rivals) {
        let left = side2 > rival.side;
        if (rival.ahead > 1.2 * length) {
          const closing = Math.max(speed - rival.speed, 0) * CLOSING_BEATS * this.beat;
          if (rival.edge > -0.01 || rival.ahead > 3 * length + closing) continue;
          const room = (sign) => sign * (rival.spot.within(sign * Infinity) - rival.side);
          if (room(left ? 1 : -1) < CLEAR_WIDTHS * width) left = room(1) > room(-1);
        } else if (rival.ahead < -1.2 * length) {
          if (rival.ahead < -3 * length || Math.abs(side2 - rival.side) < width / 2) continue;
        } else {
          nudge += (left ? 0.5 : -0.5) * Math.max(apart - Math.abs(side2 - rival.side), 0);
        }
        if (left) low = Math.max(low, Math.max(rival.side, target.within(-Infinity)) + apart);
        else high = Math.min(high, Math.min(rival.side, target.within(Infinity)) - apart);
      }
      return low > high ? side2 + nudge : Math.max(low, Math.min(0, high));
    }
    chooseSpeed(target, point, speed, rivals) {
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
        if (rival.ahead > 0 && rival.speed < least / 2) least = 0;
        if (narrow || Math.abs(this.here.side(point) - rival.side) < clear) {
          if (rival.ahead <= 0) continue;
          const gap = rival.ahead - 1.7 * length - lag / 2;
          const safe = Math.sqrt(Math.max(rival.speed ** 2 + 2 * BRAKING_SHARE * braking * gap, 0));
          const creep = Math.abs(this.lane - rival.side) > clear ? 0.3 * length / this.beat : 0;
          wanted = Math.min(wanted, Math.max(safe, creep));
        } else if (rival.edge > 0.01 && Math.abs(rival.ahead) < 2.5 * length) {
          if (rival.speed > 0.9 * speed)
            wanted = Math.min(wanted, Math.max(GIVING_WAY * rival.speed, 0.7 * pace));
        }
      }
      return Math.max(wanted, least);
    }
  };

  // runtimes/typescript/track.ts
  var KEYS = ["tracking", "sector_neighbours", "sector_widths", "sector_reaches", "checkpoints"];
  function ground([a, b, c], axes) {
    if (axes === "unreal") return [a / 100, -b / 100, c / 100];
    if (axes === "unity") return [a, c, b];
    return axes === "blender" ? [a, b, c] : [a, -c, b];
  }
  var Track = class {
    /** `level` is parsed level JSON. With no name, this is its first track. */
    constructor(level, name) {
      this.vehicle = {};
      /** The file's `tracking`. A `tolerance` of null is the road's width. */
      this.rules = {};
      this.sectors = [];
      this.cells = /* @__PURE__ */ new Map();
      const source = level?.tracks?.find((each) => name === void 0 || each.name === name);
      if (!source) throw new Error(`The level has no track${name ? ` named ${name}` : ""}.`);
      [this.name, this.axes, this.derived] = [source.name, level.axes, source.derived];
      const missing = KEYS.find((key2) => !this.derived?.[key2]);
      if (missing) throw new Error(`${this.name} has no derived.${missing}: export it for a game.`);
      if (source.metric === "classic" || source.cut_rule === "classic") {
        throw new Error(`${this.name} has a classic metric or cut rule: choose another for a game.`);
      }
      this.unit = this.axes === "unreal" ? 100 : 1;
      for (const [key2, value] of Object.entries(source.vehicle)) {
        this.vehicle[key2] = key2 === "steering" ? value : value / this.unit;
      }
      for (const [key2, value] of Object.entries(this.derived.tracking)) {
        this.rules[key2] = value && value / this.unit;
      }
      this.length = this.derived.length / this.unit;
      this.closed = this.derived.closed;
      this.byCheckpoints = source.cut_rule === "checkpoints";
      this.reach = Math.max(source.run_off / this.unit, this.rules.width / 1e3);
      this.cellSize = Math.max(this.rules.width / 2, this.reach);
      for (let index = 0; this.derived.sectors[index]?.route >= 0; index++) {
        this.add(new Sector(index, this.derived, (raw) => this.point(raw), this.unit));
      }
      this.grid = this.derived.grid.map(
        (slot) => this.pose(this.place(this.sectors[slot.sector], this.point(slot.point), 0))
      );
    }
    /** A position from the file. */
    point(raw) {
      return ground(raw, this.axes);
    }
    /** On the lap that brings it nearest to a progress. */
    place(sector, point, near) {
      const u = sector.along(point);
      const station = sector.stations[0] + u * (sector.stations[1] - sector.stations[0]);
      const turns = this.closed ? Math.ceil((near - station) / this.length - 0.5) : 0;
      return { sector, point, u, turns, progress: turns * this.length + station };
    }
    pose({ sector, point, u, progress }) {
      const from = (a2, b2) => b2.map((each, axis) => each - a2[axis]);
      const unit = (v) => v.map((each) => each / Math.hypot(...v));
      const [a, b, c, d] = sector.corners;
      const [x, y, z] = from(a, d).map((each, axis) => each + from(b, c)[axis]);
      const [i, j, k] = from(...sector.across(u));
      const up = unit([j * z - k * y, k * x - i * z, i * y - j * x]);
      return { point, forward: unit([x, y, 0]), up, sector: sector.index, progress };
    }
    /** The sector that gates lead to from this one, or null if the point is beyond the run-off. */
    follow(from, p) {
      const forwards = from.pastExit(p) >= 0;
      let at = from;
      while (forwards ? at.pastExit(p) >= 0 : at.pastEntry(p) < 0) {
        const next = this.next(at, forwards);
        if (!next || next === from) break;
        at = next;
      }
      if (this.nears(at, p, true) || this.nears(at, p, false)) return at;
      return from.gap(p) <= this.reach ? from : null;
    }
    /** By the default way. */
    next(sector, forwards) {
      return this.sectors[(forwards ? sector.after : sector.before)[0]];
    }
    /** A sector for each stretch of road whose run-off holds the point. */
    around(p) {
      const near = [];
      const gaps = [];
      for (const sector of this.cells.get(key(this.cell(p[0]), this.cell(p[1]))) ?? []) {
        if (distance(p, sector.middle) > sector.radius + this.reach) continue;
        near.push(sector.index);
        gaps.push(sector.gap(p));
      }
      const gapOf = (index) => near.includes(index) ? gaps[near.indexOf(index)] : Infinity;
      const found = [];
      for (let i = 0; i < near.length; i++) {
        const sector = this.sectors[near[i]];
        if (gaps[i] > Math.min(this.reach, gapOf(sector.after[0]), gapOf(sector.before[0]))) continue;
        const at = this.follow(sector, p);
        if (at && !found.includes(at)) found.push(at);
      }
      return found;
    }
    /** The sector whose centre line is nearest, other than a failure path's. It looks at them all. */
    nearest(p) {
      const gap = (x) => x.loses ? Infinity : distance(p, nearest(x.centre(0), x.centre(1), p));
      return this.sectors.reduce((best, each) => gap(each) < gap(best) ? each : best);
    }
    /** Of overlapping sectors, those that the point's height cannot tell from the nearest. */
    onDeck(sectors, p) {
      if (sectors.length < 2 || Number.isNaN(p[2])) return sectors;
      const misses = sectors.map((sector) => Math.abs(p[2] - sector.height(p)));
      return sectors.filter((_, i) => misses[i] < Math.min(...misses) + this.rules.deck);
    }
    /** Whether the road is in reach. Where gates are askew, its nearest part is further along. */
    nears(sector, p, forwards) {
      let least = sector.gap(p);
      for (let at = this.next(sector, forwards); at && least > this.reach; at = this.next(at, forwards)) {
        const gap = at.gap(p);
        if (gap >= least) break;
        least = gap;
      }
      return least <= this.reach;
    }
    cell(coordinate) {
      return Math.floor(coordinate / this.cellSize);
    }
    /** List a sector in each cell that its run-off touches, piece by piece if it is long. */
    add(sector) {
      this.sectors.push(sector);
      const pieces = Math.ceil(sector.length / this.cellSize);
      for (let piece = 0; piece < pieces; piece++) {
        const ends = [...sector.across(piece / pieces), ...sector.across((piece + 1) / pieces)];
        const least = (axis) => this.cell(Math.min(...ends.map((p) => p[axis])) - this.reach);
        const most = (axis) => this.cell(Math.max(...ends.map((p) => p[axis])) + this.reach);
        for (let x = least(0); x <= most(0); x++) {
          for (let y = least(1); y <= most(1); y++) {
            const listed = this.cells.get(key(x, y)) ?? [];
            if (!listed.includes(sector)) this.cells.set(key(x, y), [...listed, sector]);
          }
        }
      }
    }
  };
  function key(x, y) {
    return x * 32768 + y;
  }

  // runtimes/typescript/shortest_way.ts
  var ShortestWays = class {
    constructor(track, start) {
      this.track = track;
      this.start = start;
      this.reached = /* @__PURE__ */ new Map();
      this.waiting = [{ at: start, metres: 0, door: [] }];
    }
    /** Each search goes on from where the last one stopped. */
    lengthTo(end) {
      while (!this.reached.has(this.id(end))) {
        const step = this.waiting.sort((a, b) => b.metres - a.metres).pop();
        if (!step || step.metres > 3 * this.track.length) return Infinity;
        if (!this.reached.has(this.id(step.at))) this.spread(step);
      }
      const steps = [];
      let bend;
      for (let step = this.reached.get(this.id(end)); step && step !== bend?.step; step = step.last) {
        if (!step.door.length || !steps.length && !isPast(step.door, end.point, 1e-9)) continue;
        steps.push(step);
        bend ?? (bend = step.bend);
      }
      return taut(bend ?? { point: this.start.point, length: 0 }, steps.reverse(), end.point);
    }
    id({ sector, turns }) {
      return turns * this.track.sectors.length + sector.index;
    }
    spread(last2) {
      const { sector, point, progress } = last2.at;
      this.reached.set(this.id(last2.at), last2);
      for (const index of sector.after.concat(sector.before, sector.touching)) {
        if (index === last2.last?.at.sector.index) continue;
        const other = this.track.sectors[index];
        const ahead = other.before.indexOf(sector.index);
        const behind = sector.before.indexOf(index);
        if (ahead < 0 && (other.loses || behind >= 0 && sector.loses)) continue;
        const door = ahead >= 0 ? other.doors[ahead] : behind >= 0 ? [...sector.doors[behind]].reverse() : [];
        const by = door.length ? sector.centre(ahead < 0 ? 0 : 1) : point;
        const toll = door.length ? 0 : sector.widths[0];
        const metres = last2.metres + distance(point, by) + distance(by, other.middle) + toll;
        this.waiting.push({
          at: this.track.place(other, other.middle, progress),
          metres,
          door,
          last: last2
        });
      }
    }
  };
  function isPast(door, p, margin) {
    return side(door[0], door[1], p) > margin;
  }
  function taut({ point: a, length }, steps, b) {
    let [ends, rows] = [
      [a, a],
      [0, 0]
    ];
    for (let row = 0; row <= steps.length; row++) {
      const door = steps[row]?.door ?? [b, b];
      if (ends[0] === a && ends[1] === a && steps[row] && isPast(door, a, -1e-9)) continue;
      for (let own = 0; own < 2; own++) {
        const inwards = 2 * own - 1;
        const other = ends[1 - own];
        if (inwards * side(a, ends[own], door[own]) < 0) continue;
        if (inwards * side(a, other, door[own]) > 0) {
          length += distance(a, other);
          if (steps[row]) steps[row].bend = { step: steps[rows[1 - own]], point: other, length };
          [a, ends, row] = [other, [other, other], rows[1 - own]];
          break;
        }
        ends[own] = door[own];
        rows[own] = row;
      }
    }
    return length + distance(a, b);
  }

  // runtimes/typescript/excursion.ts
  var History = class {
    constructor(slack) {
      this.slack = slack;
      this.furthest = -Infinity;
      this.saved = 0;
      this.savedAt = 0;
    }
    /** Going up a failure path gains progress, so it is road only as far as the car has been. */
    isRoad(place) {
      return !place.sector.loses || place.progress <= this.furthest + this.slack;
    }
  };
  var Excursion = class {
    constructor(track, history, left) {
      this.track = track;
      this.history = history;
      this.left = left;
      this.cut = false;
      this.driven = 0;
      const [entry, exit] = left.sector.widths;
      this.width = entry + left.u * (exit - entry);
      this.tolerance = track.rules.tolerance ?? this.width;
      const repaid = this.tolerance * Math.max(history.furthest - history.savedAt, 0);
      history.saved = Math.max(history.saved - repaid / track.rules.refill, 0);
      history.savedAt = history.furthest;
      this.allowance = Math.max(this.tolerance - history.saved, 0);
      this.above = left.point[2] - left.sector.height(left.point);
      this.ways = new ShortestWays(track, left);
      const checkpoints = track.derived.checkpoints;
      this.due = this.firstOf([{ station: 0 }, ...checkpoints]);
      this.dueMarked = this.firstOf(checkpoints.filter((each) => each.node !== null));
    }
    /** What a short move would bring about. */
    judge(from, p) {
      const places = [];
      for (const sector of this.track.onDeck(this.track.around(p), p)) {
        const place2 = this.place(sector, p);
        if (this.history.isRoad(place2)) places.push(place2);
      }
      if (places.length > 1) places.sort((a, b) => Math.abs(this.gain(a)) - Math.abs(this.gain(b)));
      for (const place2 of places) {
        const saved = this.saving(place2, from);
        if (saved < Infinity) return { kind: "rejoin", place: place2, saved };
      }
      if (this.cut) return null;
      const place = places.find((x2) => x2.sector.holds(p) && !this.isUnder(x2) && !this.isOver(x2));
      if (!place) return null;
      const [x, y] = this.track.pose(place).forward;
      const along = x * (p[0] - from[0]) + y * (p[1] - from[1]) > distance(from, p) / 2;
      if (this.gain(place) > 0) return along || !this.track.byCheckpoints ? { kind: "cut" } : null;
      return along ? { kind: "rejoin", place } : null;
    }
    firstOf(checkpoints) {
      const [{ length, closed, unit }, { furthest }] = [this.track, this.history];
      const lap = closed ? Math.floor(furthest / length) * length : 0;
      const ahead = checkpoints.map((each) => lap + each.station / unit);
      return Math.min(...ahead.map((at) => at > furthest ? at : closed ? at + length : Infinity));
    }
    place(sector, p) {
      if (this.track.byCheckpoints) {
        const ahead = this.track.place(sector, p, this.due - this.track.length / 2);
        if (this.gain(ahead) >= 0 && this.history.isRoad(ahead)) return ahead;
      }
      return this.track.place(sector, p, this.left.progress);
    }
    gain(place) {
      return place.progress - this.left.progress;
    }
    isUnder({ sector, point }) {
      return point[2] - sector.height(point) < Math.min(this.above, 0) - this.track.rules.deck;
    }
    isOver({ sector, point }) {
      const ceiling = Math.max(this.above, 0) + this.track.rules.deck;
      return this.track.byCheckpoints && point[2] - sector.height(point) > ceiling;
    }
    /** The metres that coming back there saves, or Infinity if the car may not. */
    saving(place, from) {
      const gain = this.gain(place);
      if (this.track.byCheckpoints) {
        if (place.progress >= this.dueMarked || this.isUnder(place)) return Infinity;
        if (gain >= 0 && place.progress < this.due && !this.isOver(place)) return 0;
      }
      let driven = this.driven + distance(from, place.point);
      if (this.cut) {
        const isBack = -Math.max(this.tolerance, this.width) <= gain && gain <= this.allowance;
        if (isBack) return Math.max(gain - driven, 0);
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
    leastWay({ sector, point, progress }) {
      if (this.measured?.place.sector.route !== sector.route) return 0;
      const { place, way } = this.measured;
      return way - distance(place.point, point) - Math.abs(place.progress - progress);
    }
  };

  // runtimes/typescript/tracker.ts
  var STRIDES_PER_WIDTH = 20;
  var MOST_STRIDES = 1e4;
  var MOST_CHANGES = 4;
  var HALVINGS = 12;
  var Tracker = class {
    /** `car` is the grid slot. A circuit finishes after `goal` laps, or never if that is 0. */
    constructor(track, car = 0, goal = 0) {
      this.track = track;
      this.car = car;
      this.goal = goal;
      /** Metres since the start line, over all laps. It holds while the car is off track. */
      this.progress = 0;
      /** The first runs from the first update. A finished sprint is one lap. */
      this.lapTimes = [];
      this.finishTime = null;
      this.wrongWay = false;
      this.point = [0, 0, 0];
      this.time = -Infinity;
      this.lapStart = 0;
      /** Whether it has ever been on the track. */
      this.placed = false;
      /** Metres driven against the road. */
      this.reversed = 0;
      this.excursion = null;
      this.events = [];
      this.stride = track.rules.width / STRIDES_PER_WIDTH;
      this.history = new History(this.stride);
      this.place = track.place(track.sectors[0], track.sectors[0].corners[0], 0);
    }
    get laps() {
      return this.lapTimes.length;
    }
    get sector() {
      return this.place.sector.index;
    }
    /** Of the road where the car was last tracked. A car that is far below it has fallen. */
    get height() {
      return this.place.sector.height(this.place.point);
    }
    get offTrack() {
      return this.excursion !== null;
    }
    /** Move the car in a straight line, and give the events on the way. The height is optional. */
    update(time, [x, y, z = NaN]) {
      if (!Number.isFinite(time + x + y + (z || 0)) || time < this.time) {
        throw new Error(
          `Car ${this.car} cannot be at ${[x, y, z]} at ${time} s, after ${this.time}.`
        );
      }
      const to = [x, y, z];
      if (this.time === -Infinity) this.start(time, to);
      const [since, from] = [this.time, this.point];
      const strides = Math.min(Math.ceil(distance(from, to) / this.stride), MOST_STRIDES);
      for (let i = 1; i < strides; i++) {
        this.strideTo(since + (time - since) * i / strides, mix(from, to, i / strides));
      }
      this.strideTo(time, to);
      const events = this.events;
      this.events = [];
      return events;
    }
    /** Put the car at a pose such as a grid slot, or else at its respawn. Move your car there too. */
    reset(pose2 = this.respawn()) {
      const place = this.track.place(this.track.sectors[pose2.sector], pose2.point, pose2.progress);
      if (!place.sector.loses || place.progress > this.history.furthest) {
        this.history.furthest = place.progress;
      }
      [this.point, this.reversed, this.wrongWay] = [pose2.point, 0, false];
      this.enter(place);
      if (this.time > -Infinity) this.countLaps(this.time);
      return pose2;
    }
    /** The middle of the road where the car was last tracked, or just beyond the gap of a jump. */
    respawn() {
      let { sector, u } = this.place;
      while (sector.isJump && sector.after.length && sector.after[0] !== this.sector) {
        sector = this.track.sectors[sector.after[0]];
        u = Math.min(this.track.vehicle.length / sector.length, 0.5);
      }
      const point = sector.centre(u);
      point[2] = sector.height(point);
      return this.track.pose(this.track.place(sector, point, this.place.progress));
    }
    start(time, p) {
      this.time = this.lapStart = time;
      if (this.placed) return void this.countLaps(time);
      this.point = p;
      const spawn = this.firstPlace(p);
      const place = spawn ?? this.track.place(this.track.nearest(p), p, 0);
      this.history.furthest = place.progress;
      this.enter(place);
      this.placed = Boolean(spawn);
      if (!spawn) this.apply({ kind: "off_track" }, time, p);
    }
    /** On a road if it can be, and then nearest to the start. So the grid is behind the line. */
    firstPlace(p) {
      const sectors = this.track.onDeck(this.track.around(p), p);
      const rank = (a, b) => a.sector.gap(p) - b.sector.gap(p) || a.sector.route - b.sector.route || Math.abs(a.progress) - Math.abs(b.progress);
      return sectors.map((each) => this.track.place(each, p, 0)).sort(rank)[0];
    }
    /** Make a short move, halving it to find the moment of each change. */
    strideTo(time, to) {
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
    isParked() {
      return this.finishTime !== null && !this.track.closed;
    }
    /** What moving a short way would change, other than passing gates. */
    judge(p) {
      if (this.isParked()) return null;
      const track = this.track;
      if (this.excursion) {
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
    isRoad(sector, p) {
      return !sector.loses || this.history.isRoad(this.track.place(sector, p, this.progress));
    }
    apply({ kind, place, saved = 0 }, time, p) {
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
    enter(place) {
      this.place = place;
      this.progress = place.progress;
      this.placed = true;
      this.excursion = null;
      if (!place.sector.loses) this.history.furthest = Math.max(this.history.furthest, this.progress);
    }
    /** Make a short move on which there is no verdict. */
    advance(time, p) {
      const { track, time: since, point: from, place: last2 } = this;
      this.time = time;
      this.point = p;
      if (this.excursion) this.excursion.driven += distance(from, p);
      const goal = this.excursion || this.isParked() ? null : track.follow(last2.sector, p);
      if (!goal) return;
      this.enter(track.place(goal, p, last2.progress));
      const leaving = (sector) => {
        const share = sector.pastExit(from) / (sector.pastExit(from) - sector.pastExit(p));
        return since + Math.min(Math.max(share || 0, 0), 1) * (time - since);
      };
      let gained = this.place.u * goal.length - last2.u * last2.sector.length;
      const forwards = last2.sector.pastExit(p) >= 0;
      for (let at = last2.sector; at !== goal; ) {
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
    countLaps(time) {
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
  };
  function standings(trackers) {
    const finish = (each) => each.finishTime ?? Number.MAX_VALUE;
    const distance2 = (each) => each.finishTime === null ? each.progress : 0;
    const rank = (a, b) => finish(a) - finish(b) || distance2(b) - distance2(a) || a.car - b.car;
    return [...trackers].sort(rank);
  }

  // runtimes/typescript/traffic.ts
  var HALF_CAR = 2.25;
  var SPACING = 6.5;
  var STOP_SHORT = 2.75;
  var CLEAR = 2.5;
  var ACCELERATION = 2.6;
  var BRAKING = 4.5;
  var HEADWAY = 1;
  var BERTH = 2.6;
  var TownCar = class {
    constructor(index) {
      this.index = index;
      this.point = [0, 0, 0];
      this.forward = [1, 0, 0];
      this.speed = 0;
      /** It has left by a portal. Hide it until it comes back. */
      this.away = false;
      /** An obstacle is in its way. */
      this.held = false;
      this.odometer = 0;
      this.junctions = 0;
      /** A lane, and then a turn and a lane for each junction that it has been let through. */
      this.route = [];
    }
  };
  var Traffic = class {
    constructor(level, count, seed = 0, obstacles = []) {
      this.seed = seed;
      this.cars = [];
      this.time = 0;
      this.lights = /* @__PURE__ */ new Map();
      this.entrances = [];
      /** The cars that have asked to enter a junction, in order of arrival. */
      this.waiting = [];
      const roads = level.roads?.derived;
      if (!roads?.conflicts)
        throw new Error("The level has no data for traffic: export it for a game.");
      const unit = level.axes === "unreal" ? 100 : 1;
      const wayOf = (line, room = 0) => {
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
      const places = roads.lanes.flatMap((lane) => lane.starts.map((at) => ({ way: lanes[lane.name], at: at / unit }))).filter(({ way, at }) => !isNear(pointOn(way, at), obstacles, SPACING));
      places.forEach(({ way, at }, i) => {
        if (draw(seed, i, 0, 0) * (places.length - i) >= count - this.cars.length) return;
        const car = new TownCar(this.cars.length);
        this.cars.push(car);
        claim(car, way, -at);
        pose(car);
      });
    }
    /** "green", "yellow" or "red", now or so many seconds from now. */
    colour(name, later = 0) {
      const light = this.lights.get(name);
      if (!light) throw new Error(`The level has no light ${JSON.stringify(name)}.`);
      const time = (this.time + later) % light.cycle;
      return light.phases.find((phase) => time < phase.end)?.colour ?? "red";
    }
    /** Drive for `dt` seconds, which is at most 0.5. Obstacles are the points of cars to stop for. */
    step(dt, obstacles = []) {
      if (dt <= 0) return;
      this.time += dt;
      const wanted = /* @__PURE__ */ new Set();
      this.waiting = this.waiting.filter((car) => !this.admit(car, wanted));
      for (const car of this.cars) {
        if (car.away) this.comeBack(car, obstacles);
        else this.drive(car, dt, obstacles);
      }
    }
    /** Let a car through its junction, unless an earlier one has or wants a conflicting turn. */
    admit(car, wanted) {
      const { way: lane, start } = last(car);
      const end = start + lane.length;
      const light = lane.line?.light;
      const arrival = (end - HALF_CAR - car.odometer) / Math.max(car.speed, 1);
      if (light && (this.colour(light) !== "green" || this.colour(light, arrival) === "red"))
        return false;
      const open = lane.next.filter((turn2) => hasRoom(turn2.next[0]));
      if (open.length === 0) return false;
      const turn = open[Math.floor(draw(this.seed, car.index, car.junctions, 1) * open.length)];
      wanted.add(turn);
      if (turn.conflicts.some((other) => other.claims.length > 0 || wanted.has(other))) return false;
      claim(car, turn, end);
      claim(car, turn.next[0], end + turn.length);
      car.junctions++;
      return true;
    }
    drive(car, dt, obstacles) {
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
    allowed(own, dt) {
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
      if (red || own === last(car) && way.next.length > 0) {
        speed = Math.min(speed, safeSpeed(way.length - STOP_SHORT - at, 0, dt));
      }
      return speed;
    }
    comeBack(car, obstacles) {
      const chance = draw(this.seed, car.index, car.junctions++, 2);
      const lane = this.entrances[Math.floor(chance * this.entrances.length)];
      const crowded = lane.claims.some((other) => other.car.odometer - other.start < 2 * SPACING);
      if (crowded || !hasRoom(lane) || isNear(lane.points[0], obstacles, SPACING)) return;
      claim(car, lane, car.odometer);
      car.speed = Math.min(lane.speeds[0], safeSpeed(lane.length - STOP_SHORT, 0, HEADWAY));
      car.away = false;
      pose(car);
    }
  };
  function safeSpeed(gap, speed, reaction) {
    const lag = BRAKING * reaction;
    return Math.sqrt(lag * lag + speed * speed + 2 * BRAKING * Math.max(gap, 0)) - lag;
  }
  function avoiding(car, sight, dt, obstacles) {
    if (!isNear(car.point, obstacles, sight + SPACING + BERTH)) return Infinity;
    for (let ahead = BERTH; ahead < sight + SPACING; ahead++) {
      if (isNear(pointAhead(car, ahead), obstacles, BERTH)) {
        return safeSpeed(ahead + BERTH - SPACING - 1, 0, HEADWAY + dt);
      }
    }
    return Infinity;
  }
  function isNear([x, y, z], others, reach) {
    return others.some((other) => Math.hypot(other[0] - x, other[1] - y, other[2] - z) < reach);
  }
  function claim(car, way, start) {
    const made = { way, car, start };
    car.route.push(made);
    way.claims.push(made);
  }
  function release(car, count) {
    for (const each of car.route.splice(0, count)) {
      each.way.claims.splice(each.way.claims.indexOf(each), 1);
    }
  }
  function last(car) {
    return car.route[car.route.length - 1];
  }
  function staying(lane) {
    return lane.claims.filter((each) => each === last(each.car));
  }
  function hasRoom(lane) {
    const queue = staying(lane);
    return queue.length < lane.room && !queue.some((each) => each.car.held);
  }
  function pointAfter(way, at) {
    let i = 1;
    while (i < way.stations.length - 1 && way.stations[i] <= at) i++;
    return i;
  }
  function pointOn(way, at) {
    const i = pointAfter(way, at);
    const share = (at - way.stations[i - 1]) / (way.stations[i] - way.stations[i - 1] || 1);
    return way.points[i - 1].map(
      (from, axis) => from + share * (way.points[i][axis] - from)
    );
  }
  function pointAhead(car, ahead) {
    const at = car.odometer + ahead;
    const { way, start } = car.route.find((each) => at < each.start + each.way.length) ?? last(car);
    return pointOn(way, at - start);
  }
  function pose(car) {
    const [back, front] = [pointAhead(car, -1), pointAhead(car, 1)];
    const step = front.map((to, axis) => to - back[axis]);
    car.point = pointAhead(car, 0);
    car.forward = step.map((part) => part / Math.hypot(...step));
  }
  return __toCommonJS(index_exports);
})();
