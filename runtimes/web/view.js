// The camera, and the sprites over the scenery. A sprite's depth is its height in metres.

const NEAREST_VIEW = 13; // Car lengths that the window's shorter side shows at rest.
const VIEW_SECONDS = 1.5; // It grows by the way that the car goes in this time.
const TOWN_COLOURS = [0xe8e8e4, 0x9aa3ab, 0x6f8fb5, 0xc9b78f, 0x8f5f5a, 0x6f9482];
/** @type {Record<string, number>} */
const LAMPS = { green: 0x35e06a, yellow: 0xffc933, red: 0xff3b30 };
const ON_TOP = 1e9;

/** Each picture is a list of SVG paths with their colours, on 128 by 128 pixels. It faces right. */
const PICTURES = {
  car: [
    ["#0005", "M14 10h100q13 8 13 58t-13 58H14Q3 120 3 68T14 10"],
    ["#181818", "M18 2h20v124H18zM88 2h20v124H88z"],
    ["#fff", "M12 9h94q19 6 19 55t-19 55H12Q2 114 2 64T12 9"],
    [
      "#252b33",
      "M72 25l17-8q8 47 0 94l-17-8zM36 28l-14-7q-5 43 0 86l14-7zM38 21l-8-7h50l-10 7zM38 107l-8 7h50l-10-7z",
    ],
    ["#0002", "M96 52h28v24H96zM38 52h32v24H38zM2 14h8v100H2z"],
  ],
  boost: [
    ["#1b2a4acc", "M0 0h128v128H0z"],
    ["#35d6ff", "M12 12h24l32 52-32 52H12l32-52z"],
    ["#d6f8ff", "M60 12h24l32 52-32 52H60l32-52z"],
  ],
  item: [
    ["#0005", "M68 26l44 44-44 44-44-44z"],
    ["#ffb81f", "M64 20l44 44-44 44-44-44z"],
    ["#fff3c9", "M64 42l22 22-22 22-22-22z"],
  ],
  arrow: [["#ffd23f99", "M24 12h32l48 52-48 52H24l48-52z"]],
  dot: [
    ["#15181c", "M64 4a60 60 0 1 0 .1 0"],
    ["#fff", "M64 20a44 44 0 1 0 .1 0"],
  ],
  stop: [
    ["#fff", "M39 4h50l35 35v50l-35 35H39L4 89V39z"],
    ["#d92b22", "M43 14h42l29 29v42l-29 29H43L14 85V43z"],
    ["#fff", "M55 30h18v68H55z"],
  ],
};

class View {
  /**
   * @param {Phaser.Scene} scene
   * @param {LevelMap} map
   * @param {Scenery} scenery
   * @param {Race} race
   */
  constructor(scene, map, scenery, race) {
    this.scene = scene;
    this.map = map;
    this.scenery = scenery;
    /** The car's velocity, smoothed, which the camera looks along. */
    this.lead = [0, 0];
    this.time = Infinity;
    for (const [name, paths] of Object.entries(PICTURES)) {
      const texture = canvasTexture(scene, name, 128);
      for (const [colour, path] of paths) {
        texture.context.fillStyle = colour;
        texture.context.fill(new Path2D(path));
      }
      texture.refresh();
    }
    const { length, width } = race.player.vehicle;
    this.lift = width / 4;
    this.grain = grainOver(scene).setTileScale((length * map.scale) / 24);
    this.markers = race.markers.map(({ kind, size, point, heading }) => {
      const known = kind === "boost" || kind === "item";
      const sprite = this.sprite(known ? kind : "dot", known ? size : size / 2);
      return this.put(sprite, point).setAngle(-heading);
    });
    if (race.track && DATA.level.tracks[0].look?.surface === false) this.signpost(race.track);
    // A faint copy on top shows a racer through a bridge or the roof of a tunnel.
    this.racers = race.cars.map((car) =>
      [1, 0.3].map((alpha) =>
        this.sprite("car", length, width).setTint(liveryOf(race, car).colour).setAlpha(alpha),
      ),
    );
    this.townCars = race.traffic.cars.map((_, i) =>
      this.sprite("car", TOWN_CAR.length, TOWN_CAR.width).setTint(
        TOWN_COLOURS[i % TOWN_COLOURS.length],
      ),
    );
    /** @type {{light: string, sprite: Phaser.GameObjects.Image}[]} */
    this.lamps = [];
    for (const { control, light, post, forward } of DATA.level.roads.derived.stop_lines) {
      if (control === "yield") continue;
      const sprite = this.put(this.sprite(light ? "dot" : "stop", TOWN_CAR.width), post, forward);
      if (light) this.lamps.push({ light, sprite });
    }
  }

  /**
   * Arrows along a track that has no road of its own to follow, such as a street circuit.
   * @param {Track} track
   */
  signpost({ derived, vehicle }) {
    const { points, spacing } = /** @type {{points: Point[], spacing: number}} */ (
      derived.paths[0]
    );
    for (let i = 1; i < points.length; i += Math.ceil((2 * vehicle.length) / spacing)) {
      const forward = points[i].map((to, axis) => to - points[i - 1][axis]);
      this.put(this.sprite("arrow", vehicle.width), points[i], forward);
    }
  }

  /** @param {string} picture @param {number} length @param {number} width In metres. */
  sprite(picture, length, width = length) {
    const { scale } = this.map;
    return this.scene.add.image(0, 0, picture).setDisplaySize(length * scale, width * scale);
  }

  /** @param {Phaser.GameObjects.Image} sprite @param {number[]} point @param {number[]} forward */
  put(sprite, point, forward = [1, 0], lifts = 2) {
    const { x, y } = this.map.toMap(point);
    sprite.setPosition(x, y).setRotation(-Math.atan2(forward[1], forward[0]));
    return sprite.setDepth(point[2] + lifts * this.lift);
  }

  /** @param {Race} race @param {number} late Seconds from the race's last step to now. */
  draw(race, late) {
    const now = (/** @type {Car} */ car) =>
      car.point.map((at, axis) => at + (axis < 2 ? late * car.velocity[axis] : 0));
    race.cars.forEach((car, i) => {
      const [body, copy] = this.racers[i];
      this.put(body, now(car), car.forward, 4).setAlpha(
        car instanceof Racer && car.ghost > 0 ? 0.4 : 1,
      );
      this.put(copy, now(car), car.forward).setDepth(ON_TOP);
    });
    race.traffic.cars.forEach(({ point, forward, speed, away }, i) => {
      const moved = point.map((at, axis) => at + late * speed * forward[axis]);
      this.put(this.townCars[i], moved, forward, 4).setVisible(!away);
    });
    this.markers.forEach((sprite, i) => {
      sprite.setVisible(race.markers[i].back <= race.time);
    });
    for (const { light, sprite } of this.lamps) sprite.setTint(LAMPS[race.traffic.colour(light)]);
    this.follow(race, now(race.player));
    this.scene.children.depthSort();
  }

  /**
   * Look ahead of the player, and further at speed.
   * @param {Race} race
   * @param {number[]} point
   */
  follow({ player, time }, point) {
    const share = time < this.time ? 1 : 1 - Math.exp(2 * (this.time - time));
    this.lead = this.lead.map((old, axis) => old + share * (player.velocity[axis] - old));
    this.time = time;
    const { length, grip } = player.vehicle;
    const seconds = VIEW_SECONDS * Math.min(Math.sqrt((4 * length) / grip), 1);
    const camera = this.scene.cameras.main;
    const metres = NEAREST_VIEW * length + seconds * Math.hypot(...this.lead);
    const pixels = Math.min(camera.width, camera.height) / metres;
    const middle = this.lead.map((speed, axis) => point[axis] + 0.45 * seconds * speed);
    const { x, y } = this.map.toMap(middle);
    camera.setZoom(pixels / this.map.scale).centerOn(x, y);
    const reach = [camera.width, camera.height].map((side) => side / pixels / 2);
    const [width, height] = reach.map((half) => Math.ceil(2 * half * this.map.scale) + 2);
    const [left, top, size] = [x - width / 2, y - height / 2, this.grain.tileScaleX];
    this.grain
      .setPosition(left, top)
      .setSize(width, height)
      .setTilePosition(left / size, top / size);
    this.scenery.show(this.scene, this.map.toMap, middle, reach);
  }
}

/**
 * Faint specks over the whole view, without which plain ground would not seem to move.
 * @param {Phaser.Scene} scene
 */
function grainOver(scene) {
  const texture = canvasTexture(scene, "grain", 512);
  for (let i = 0; i < 6000; i++) {
    const [x, y, size] = [0, 1, 2].map((part) => Trackwright.draw(0, i, part, 0));
    texture.context.fillStyle = i % 3 ? "#00000012" : "#ffffff0a";
    texture.context.fillRect(512 * x, 512 * y, 1 + 3 * size, 1 + 3 * size);
  }
  texture.refresh();
  return scene.add.tileSprite(0, 0, 1, 1, "grain").setOrigin(0).setDepth(ON_TOP);
}

/** @param {Phaser.Scene} scene @param {string} name @param {number} size */
function canvasTexture(scene, name, size) {
  return /** @type {Phaser.Textures.CanvasTexture} */ (
    scene.textures.createCanvas(name, size, size)
  );
}
