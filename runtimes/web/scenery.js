// The level's model, seen from above. Each export writes this file again.

/** A triangle is x, y, z and a colour for each corner, and then its surface, or -1 for none. */
const TRIANGLE = 13;

class Scenery {
  /** @param {typeof DATA.scenery} data */
  constructor(data) {
    const text = atob(data.triangles);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    this.numbers = new Float32Array(bytes.buffer);
    this.surfaces = data.surfaces;
    this.background = data.background;
    /** Runs of triangles that lie together. The `depth` of each is its height in metres. */
    this.patches = data.patches.map(([depth, first, end, west, south, east, north]) => {
      const picture = /** @type {Phaser.GameObjects.Graphics | null} */ (null);
      return { depth, first, end, west, south, east, north, picture };
    });
  }

  /**
   * The highest ground at a place that is not above `ceiling`, or else the lowest.
   * @param {Point} point
   * @param {number} ceiling
   */
  groundAt([x, y], ceiling) {
    const n = this.numbers;
    const found = [];
    for (const { first, end, west, south, east, north } of this.patches) {
      if (x < west || x > east || y < south || y > north) continue;
      for (let i = first * TRIANGLE; i < end * TRIANGLE; i += TRIANGLE) {
        if (n[i + 12] < 0) continue;
        const a = (n[i + 4] - x) * (n[i + 9] - y) - (n[i + 5] - y) * (n[i + 8] - x);
        const b = (n[i + 8] - x) * (n[i + 1] - y) - (n[i + 9] - y) * (n[i] - x);
        const c = (n[i] - x) * (n[i + 5] - y) - (n[i + 1] - y) * (n[i + 4] - x);
        if (a * b < 0 || b * c < 0 || c * a < 0 || a + b + c === 0) continue;
        const height = (a * n[i + 2] + b * n[i + 6] + c * n[i + 10]) / (a + b + c);
        found.push({ height, going: this.surfaces[n[i + 12]] });
      }
    }
    found.sort((one, other) => other.height - one.height);
    return found.find((each) => each.height <= ceiling) ?? found.pop();
  }

  /**
   * Keep a picture for just the patches that are near a place, whose `reach` is in metres.
   * @param {Phaser.Scene} scene
   * @param {(point: number[]) => {x: number, y: number}} toMap
   * @param {number[]} middle
   * @param {number[]} reach
   */
  show(scene, toMap, [x, y], [across, up]) {
    const n = this.numbers;
    for (const patch of this.patches) {
      const { west, south, east, north } = patch;
      if (x + across < west || x - across > east || y + up < south || y - up > north) {
        patch.picture?.destroy();
        patch.picture = null;
      } else if (!patch.picture) {
        patch.picture = scene.add.graphics().setDepth(patch.depth);
        for (let i = patch.first * TRIANGLE; i < patch.end * TRIANGLE; i += TRIANGLE) {
          const [a, b, c] = [i, i + 4, i + 8].map((corner) => toMap([n[corner], n[corner + 1]]));
          patch.picture.fillStyle(n[i + 3]); // For a browser with no WebGL.
          patch.picture.fillGradientStyle(n[i + 3], n[i + 7], n[i + 11], 0);
          patch.picture.fillTriangle(a.x, a.y, b.x, b.y, c.x, c.y);
        }
      }
    }
  }
}
