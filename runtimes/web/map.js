// Reads the level's Tiled map, as Phaser has loaded it. Each export writes this file again.

/** @typedef {Phaser.Types.Tilemaps.TiledObject} TiledObject */

/**
 * Phaser keeps properties as a list. This gives them by name, without the `tw_`.
 * @param {Json} owner
 */
function propertiesOf(owner) {
  const list = /** @type {{name: string, value: Json}[]} */ (owner.properties ?? []);
  return Object.fromEntries(list.map(({ name, value }) => [name.replace(/^tw_/, ""), value]));
}

class LevelMap {
  /** @param {Phaser.Tilemaps.Tilemap} tilemap */
  constructor(tilemap) {
    const { origin_x: left, origin_y: top, pixels_per_metre: scale } = propertiesOf(tilemap);
    this.tilemap = tilemap;
    /** The map's pixels in a metre. They are the scene's pixels too. */
    this.scale = scale;
    this.toMap = (/** @type {number[]} */ [x, y]) => ({
      x: (x - left) * scale,
      y: (top - y) * scale,
    });
    /** @type {(pixel: {x?: number, y?: number}, z: number) => Point} */
    this.toWorld = ({ x = 0, y = 0 }, z) => [left + x / scale, top - y / scale, z];
  }

  /**
   * An empty layer is left out of the map.
   * @param {string} layer
   */
  objects(layer) {
    return this.tilemap.getObjectLayer(layer)?.objects ?? [];
  }

  /**
   * A layer's polylines in the map's pixels. Tiled has them relative to their objects.
   * @param {string} layer
   */
  lines(layer) {
    return this.objects(layer).map(({ x = 0, y = 0, polyline = [] }) =>
      polyline.map((point) => ({ x: x + point.x, y: y + point.y })),
    );
  }

  /**
   * Each straight piece of the first track's walls.
   * @returns {Wall[]}
   */
  walls() {
    return this.lines("Walls").flatMap((line, i) => {
      const { heights, height } = propertiesOf(this.objects("Walls")[i]);
      const feet = heights.split(" ").map(Number);
      const points = line.map((pixel, j) => this.toWorld(pixel, feet[j]));
      return points.slice(1).map((to, j) => ({ from: points[j], to, height }));
    });
  }

  /**
   * The first track's markers, each at the height of its road.
   * @returns {Marker[]}
   */
  markers() {
    return this.objects("Markers").map((object) => {
      const { kind, size, heading, road_z, z } = propertiesOf(object);
      return { kind, size, heading, point: this.toWorld(object, road_z ?? z), back: 0 };
    });
  }
}
