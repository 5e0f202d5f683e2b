// The Phaser scene: it reads the Tiled map and the keys, steps the race, and draws it.

// The page's address can change these, as in index.html?laps=1&cars=4.
const SETTINGS = { cars: 6, laps: 3, traffic: 40, seed: 1, autopilot: 0 };
const STEP = 1 / 60;
const STEER_RATE = 6; // A key turns the wheel to full lock in a sixth of a second.

/** What is running, for the browser's console. */
const playing = /** @type {{game: Phaser.Game, race: Race}} */ ({});

/** @param {Phaser.Scene} scene */
function create(scene) {
  const map = new LevelMap(scene.make.tilemap({ key: "level" }));
  const scenery = new Scenery(DATA.scenery);
  const [walls, markers] = [map.walls(), map.markers()];
  const showMap = smallMap(map.lines("Lanes"), map.lines("Links"), map.toMap);
  const keyboard = /** @type {Phaser.Input.Keyboard.KeyboardPlugin} */ (scene.input.keyboard);
  const keys = /** @type {Record<string, Phaser.Input.Keyboard.Key>} */ (
    keyboard.addKeys("UP,DOWN,LEFT,RIGHT,W,A,S,D")
  );
  const held = (/** @type {string[]} */ ...names) => +names.some((name) => keys[name].isDown);
  const controls = { throttle: 0, steer: 0 };
  let owed = 0; // Seconds that the race has still to run.

  playing.race = new Race(SETTINGS, scenery, walls, markers);
  const view = new View(scene, map, scenery, playing.race);
  keyboard.on("keydown-R", () => {
    if (playing.race.time > 0) playing.race.respawn(playing.race.player);
  });
  keyboard.on("keydown-ENTER", () => {
    playing.race = new Race(SETTINGS, scenery, walls, markers);
  });
  scene.events.on("update", (/** @type {number} */ _now, /** @type {number} */ milliseconds) => {
    for (owed += Math.min(milliseconds / 1000, 0.25); owed > 0; owed -= STEP) {
      const wheel = held("LEFT", "A") - held("RIGHT", "D");
      controls.steer += within(wheel - controls.steer, STEER_RATE * STEP);
      controls.throttle = held("UP", "W") - held("DOWN", "S");
      playing.race.step(STEP, SETTINGS.autopilot ? null : controls);
    }
  });
  scene.events.on("prerender", () => {
    view.draw(playing.race, owed);
    showHud(playing.race);
    showMap(playing.race);
  });
  document.title = playing.race.track?.name ?? "Town";
  element("keys").textContent = "Arrows or WASD: drive  ·  R: reset  ·  Enter: restart";
}

withPhaser(() => {
  for (const [name, text] of new URLSearchParams(location.search)) {
    const number = Number(text || 1);
    if (!Object.keys(SETTINGS).includes(name)) continue;
    if (!Number.isInteger(number) || number < (name === "cars" || name === "laps" ? 1 : 0)) {
      throw new Error(`The address has ${name}=${text}, which is not a count that can be used.`);
    }
    Object.assign(SETTINGS, { [name]: number });
  }
  playing.game = new Phaser.Game({
    parent: "game",
    scale: { mode: Phaser.Scale.RESIZE },
    backgroundColor: DATA.scenery.background,
    audio: { noAudio: true },
    banner: false,
    scene: {
      preload() {
        this.load.tilemapTiledJSON("level", DATA.map);
      },
      create() {
        create(this);
      },
    },
  });
});
