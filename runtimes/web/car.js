// How a car moves, in metres and seconds. Angles turn anticlockwise, and z is up.

const GRIP_BONUS = 1.25; // Keys are all or nothing, so cars hold the road better than real ones.
const SLIDE = 1.15; // How much faster a car may turn than its grip can follow.
const BOUNCE = 0.2;
const GRAVITY = 9.81;

/** @param {number} value @param {number} limit */
function within(value, limit) {
  return Math.max(-limit, Math.min(value, limit));
}

class Car {
  /** @type {Point} */
  point = [0, 0, 0];
  velocity = [0, 0, 0];
  heading = 0;
  /** What the ground under it leaves of its grip and top speed, its speed limit and its tilt. */
  going = { grip: 1, speed: 1, limit: Infinity, bank: 0 };
  /** From 1 on a boost down to 0. */
  boost = 0;
  flying = false;

  /** @param {Record<string, number>} vehicle */
  constructor(vehicle) {
    this.vehicle = vehicle;
  }

  /** @returns {Point} */
  get forward() {
    return [Math.cos(this.heading), Math.sin(this.heading), 0];
  }

  /** Negative in reverse. */
  get speed() {
    return this.velocity[0] * Math.cos(this.heading) + this.velocity[1] * Math.sin(this.heading);
  }

  /** The sideways acceleration that it can hold. A bank adds to it. */
  get hold() {
    const [flat, { bank }] = [GRIP_BONUS * this.vehicle.grip * this.going.grip, this.going];
    return (flat + GRAVITY * bank) / Math.max(1 - (flat * bank) / GRAVITY, 1 / 3);
  }

  /** The curvature of its path at full lock, which its grip limits at speed. */
  get tightest() {
    const { steering, wheelbase } = this.vehicle;
    const held = (SLIDE * this.hold) / this.speed ** 2;
    return Math.min(Math.tan((steering * Math.PI) / 180) / wheelbase, held);
  }

  /** @param {{point: Point, forward: Point}} pose */
  place({ point, forward }) {
    this.point = [...point];
    this.heading = Math.atan2(forward[1], forward[0]);
    this.velocity = [0, 0, 0];
    this.boost = 0;
    this.flying = false;
  }

  /** @param {number} dt @param {Controls} controls @param {Json} boosts The track's `boost`. */
  drive(dt, { throttle, steer }, boosts) {
    if (!this.flying) {
      const { acceleration, braking, top_speed } = this.vehicle;
      const hold = this.hold;
      this.heading += steer * this.tightest * this.speed * dt;
      const [x, y] = this.forward;
      let speed = this.speed;
      let slip = this.velocity[1] * x - this.velocity[0] * y;
      const boosted = this.boost > 0 ? 1 + (boosts.speed_share - 1) * this.boost : 1;
      const top = Math.min(top_speed * this.going.speed * boosted, this.going.limit);
      const brakes = GRIP_BONUS * braking * this.going.grip;
      if (speed > top) speed = Math.max(speed - brakes * dt, top);
      if (throttle * speed < 0) speed -= within(speed, Math.abs(throttle) * brakes * dt);
      else if (throttle === 0) speed -= within(speed, 0.1 * brakes * dt);
      else {
        const push =
          Math.min(acceleration, hold) + (this.boost && this.boost * boosts.acceleration);
        speed = Math.max(Math.min(speed + throttle * push * dt, Math.max(top, speed)), -top / 6);
      }
      slip -= within(slip, hold * dt);
      this.velocity = [speed * x - slip * y, speed * y + slip * x, this.velocity[2]];
    }
    this.boost &&= Math.max(this.boost - (Math.abs(this.speed) * dt) / boosts.reach, 0);
    this.point = [
      this.point[0] + this.velocity[0] * dt,
      this.point[1] + this.velocity[1] * dt,
      this.point[2],
    ];
  }

  /**
   * Keep to the ground, or fly if it has dropped away.
   * @param {number} dt
   * @param {number} height
   */
  settle(dt, height) {
    const z = this.point[2];
    const thrown = z + this.velocity[2] * dt;
    this.flying = thrown > height + (this.flying ? 0 : this.vehicle.width / 4);
    // A kerb's edge is no ramp, so the climb is smoothed over a wheelbase.
    const share = Math.min((Math.abs(this.speed) * dt) / this.vehicle.wheelbase + dt, 1);
    const climb = within((height - z) / dt, Math.abs(this.speed));
    this.velocity[2] += this.flying ? -GRAVITY * dt : share * (climb - this.velocity[2]);
    this.point[2] = this.flying ? thrown : height;
  }

  /** @param {Wall} wall */
  hitWall({ from, to, height }) {
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    for (const [x, y, z] of discs(this, this.vehicle)) {
      const along = ((x - from[0]) * dx + (y - from[1]) * dy) / (dx * dx + dy * dy || 1);
      const share = Math.max(0, Math.min(along, 1));
      const above = z - from[2] - share * (to[2] - from[2]);
      if (above > height || above < -this.vehicle.width) continue;
      const away = [x - from[0] - share * dx, y - from[1] - share * dy];
      if (this.rebound(away, this.vehicle.width / 2)) this.heading += this.glance(away);
    }
  }

  /** @param {{point: Point, forward: Point}} other @param {Record<string, number>} size */
  hitCar(other, size) {
    if (Math.abs(other.point[2] - this.point[2]) > size.width) return;
    for (const [x, y] of discs(this, this.vehicle)) {
      for (const theirs of discs(other, size)) {
        const reach = (this.vehicle.width + size.width) / 2;
        this.rebound([x - theirs[0], y - theirs[1]], reach, other instanceof Car ? other : null);
      }
    }
  }

  /**
   * Move out of what is too near, and lose the speed towards it. Another car takes half of each.
   * @param {number[]} away
   * @param {number} reach
   * @param {Car | null} other
   */
  rebound(away, reach, other = null) {
    const gap = Math.hypot(...away);
    if (gap >= reach || gap === 0) return false;
    const relative = [0, 1].map((axis) => this.velocity[axis] - (other?.velocity[axis] ?? 0));
    const closing = Math.max(-(relative[0] * away[0] + relative[1] * away[1]) / gap, 0);
    for (const axis of [0, 1]) {
      const part = away[axis] / gap / (other ? 2 : 1);
      this.point[axis] += part * (reach - gap);
      this.velocity[axis] += part * closing * (1 + BOUNCE);
      if (!other) continue;
      other.point[axis] -= part * (reach - gap);
      other.velocity[axis] -= part * closing * (1 + BOUNCE);
    }
    return true;
  }

  /**
   * A small turn that swings the nose along a wall.
   * @param {number[]} away
   */
  glance(away) {
    const [x, y] = this.forward;
    const into = -(x * away[0] + y * away[1]) / Math.hypot(...away);
    return into > 0 && into < 0.8 ? 0.1 * into * Math.sign(x * away[1] - y * away[0]) : 0;
  }
}

/**
 * A car collides as three discs in a row.
 * @param {{point: Point, forward: Point}} car
 * @param {Record<string, number>} size
 */
function discs({ point: [x, y, z], forward }, { length, width }) {
  const reach = (length - width) / 2;
  return [reach, 0, -reach].map((ahead) => [x + ahead * forward[0], y + ahead * forward[1], z]);
}
