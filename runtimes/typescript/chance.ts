/** From 0 up to 1, and the same in every runtime for the same four 32-bit integers. */
export function draw(seed: number, a: number, b: number, c: number): number {
  let hash = 0;
  for (const key of [seed, a, b, c]) {
    hash = (hash ^ key) + 0x9e3779b9;
    hash = Math.imul(hash ^ (hash >>> 16), 0x21f0aaad);
    hash = Math.imul(hash ^ (hash >>> 15), 0x735a2d97);
    hash ^= hash >>> 15;
  }
  return (hash >>> 0) / 2 ** 32;
}
