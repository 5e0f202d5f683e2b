// The text and the small map over the game. Set only `textContent`, so that names stay text.

const RIVALS = ["Blue", "Yellow", "Green", "Violet", "Orange", "Teal", "Pink"];
const RIVAL_COLOURS = [0x4d9bff, 0xffd23f, 0x4cd471, 0xb57bff, 0xff9431, 0x2fd8d0, 0xff8fc7];
const PLAYER_COLOUR = 0xff4646;

/** @param {Race} race @param {Car} car */
function liveryOf(race, car) {
  if (car === race.player || !(car instanceof Racer)) return { name: "You", colour: PLAYER_COLOUR };
  const [number, kinds] = [car.tracker.car, RIVALS.length];
  const name =
    RIVALS[number % kinds] + (number < kinds ? "" : ` ${Math.floor(number / kinds) + 1}`);
  return { name, colour: RIVAL_COLOURS[number % kinds] };
}

/** @param {number} colour */
function css(colour) {
  return `#${colour.toString(16).padStart(6, "0")}`;
}

/** @param {number} seconds */
function clock(seconds) {
  const hundredths = Math.round(Math.max(seconds, 0) * 100);
  const rest = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
  return `${Math.floor(hundredths / 6000)}:${rest}`;
}

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Race} race */
function showHud(race) {
  const { player } = race;
  element("speed").textContent = `${Math.round(Math.abs(player.speed) * 3.6)} km/h`;
  if (!(player instanceof Racer)) return;
  const { laps, goal, lapTimes, finishTime, track } = player.tracker;
  const order = Trackwright.standings(race.racers.map((racer) => racer.tracker));
  const place = order.indexOf(player.tracker) + 1;
  element("status").textContent = [
    track.closed ? `Lap ${Math.min(laps + 1, goal)} of ${goal}` : "Sprint",
    track.name.replace(/\s+/g, " ").slice(0, 40),
    `Time ${clock(finishTime ?? race.time)}`,
    ...(laps ? [`Best ${clock(Math.min(...lapTimes))}`] : []),
    ...(player.items ? [`Items ${player.items}`] : []),
  ].join("\n");
  element("banner").textContent = bannerOf(race, player, place);
  element("standings").classList.toggle("results", finishTime !== null);
  const rows = order.map((tracker, i) => {
    const { name, colour } = liveryOf(race, race.racers[tracker.car]);
    const gap = i ? `+${Math.max(Math.round(order[0].progress - tracker.progress), 0)} m` : "";
    const row = document.createElement("tr");
    for (const text of [
      i + 1,
      name,
      tracker.finishTime === null ? gap : clock(tracker.finishTime),
    ]) {
      row.insertCell().textContent = `${text}`;
    }
    row.cells[1].style.cssText = `color: ${css(colour)}; font-weight: 700`;
    return row;
  });
  element("rows").replaceChildren(...rows);
}

/** @param {Race} race @param {Racer} player @param {number} place */
function bannerOf(race, { tracker, cut }, place) {
  if (race.time < 1) return race.time < 0 ? `${Math.ceil(-race.time)}` : "Go!";
  if (tracker.finishTime !== null) {
    return `${place === 1 ? "You win!" : `Place ${place}`}\nPress Enter to race again`;
  }
  if (cut) return "Shortcut\nGo back, or press R";
  if (tracker.offTrack) return "\nOff the track: press R to go back";
  return tracker.wrongWay ? "Wrong way" : "";
}

/**
 * Draws the Tiled map's lines once, and gives a function that shows the cars on them.
 * @param {{x: number, y: number}[][]} streets
 * @param {{x: number, y: number}[][]} routes
 * @param {(point: number[]) => {x: number, y: number}} toMap
 */
function smallMap(streets, routes, toMap) {
  const canvas = /** @type {HTMLCanvasElement} */ (element("map"));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const { Rectangle } = Phaser.Geom;
  const whole = Rectangle.FromPoints((routes.length ? routes : streets).flat());
  const [streetPath, routePath] = [streets, routes].map((lines) => {
    const path = new Path2D();
    for (const line of lines) {
      path.moveTo(line[0].x, line[0].y);
      for (const { x, y } of line) path.lineTo(x, y);
    }
    return path;
  });
  return (/** @type {Race} */ race) => {
    const player = toMap(race.player.point);
    const box = Rectangle.MergeXY(Rectangle.Clone(whole), player.x, player.y);
    const scale = (0.92 * canvas.width) / Math.max(box.width, box.height);
    pen.reset();
    pen.translate(canvas.width / 2 - box.centerX * scale, canvas.height / 2 - box.centerY * scale);
    pen.scale(scale, scale);
    Object.assign(pen, { strokeStyle: "#66717c", lineWidth: 3 / scale, lineJoin: "round" });
    pen.stroke(streetPath);
    Object.assign(pen, { strokeStyle: "#e8edf2", lineWidth: 6 / scale });
    pen.stroke(routePath);
    for (const car of race.cars) {
      const { x, y } = toMap(car.point);
      pen.fillStyle = css(liveryOf(race, car).colour);
      pen.beginPath();
      pen.arc(x, y, (car === race.player ? 11 : 8) / scale, 0, 2 * Math.PI);
      pen.fill();
    }
  };
}
