// Times the drives that runtimes.py lays out.
import { readFileSync } from "node:fs";
import { type Point, Track, Tracker } from "../runtimes/typescript/index";

type Job = { level: string; points: Point[]; laps: number };

const REPEATS = 15;
const read = (path: string) => JSON.parse(readFileSync(path, "utf8"));
const jobs: Job[] = read(process.argv[2]);
const tracks = jobs.map((job) => new Track(read(job.level)));
const results = jobs.map(() => ({ microseconds: Infinity, off_track: false }));

for (let repeat = 0; repeat < REPEATS; repeat++) {
  for (const [index, { points, laps }] of jobs.entries()) {
    let spent = 0;
    for (let lap = 0; lap < laps; lap++) {
      const tracker = new Tracker(tracks[index]);
      tracker.update(0, points[0]);
      tracker.update(1, points[1]);
      const start = performance.now();
      for (let row = 2; row < points.length; row++) tracker.update(row, points[row]);
      spent += performance.now() - start;
      results[index].off_track = tracker.offTrack;
    }
    const each = (1000 * spent) / laps / (points.length - 2);
    results[index].microseconds = Math.min(results[index].microseconds, each);
  }
}
console.log(JSON.stringify(results));
