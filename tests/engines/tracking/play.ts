// Plays test vectors through a tracker, and gives what it saw in the form of `expected.json`.
import { readFileSync, writeFileSync } from "node:fs";
import type * as Runtime from "../../../runtimes/typescript/index";
import type { Json } from "../../../runtimes/typescript/sector";

function race(runtime: typeof Runtime, track: Runtime.Track, job: Json, car: number, rows: number) {
  const tracker = new runtime.Tracker(track, car, job.race_laps);
  const seen: Json = { events: [], progress: [], off_track: [], wrong_way: [], respawns: [] };
  for (const [row, [time, ...point]] of job.rows.slice(0, rows).entries()) {
    for (const { slot } of job.resets.filter((each: Json) => each.row === row)) {
      tracker.reset(slot === null ? undefined : track.grid[slot]);
    }
    seen.events.push(...tracker.update(time, point));
    seen.progress.push(tracker.progress);
    seen.off_track.push(Number(tracker.offTrack));
    seen.wrong_way.push(Number(tracker.wrongWay));
    if (job.looks.includes(row)) {
      seen.respawns.push({ row, ...tracker.respawn(), height: tracker.height });
    }
  }
  return {
    tracker,
    seen: { ...seen, lap_times: tracker.lapTimes, finish_time: tracker.finishTime },
  };
}

function play(runtime: typeof Runtime, job: Json): Json {
  try {
    const track = new runtime.Track(JSON.parse(readFileSync(job.level, "utf8")), job.track);
    const order = (rows: number) => {
      const cars = job.runs.map((run: Json, car: number) => race(runtime, track, run, car, rows));
      return runtime.standings(cars.reverse().map((each: Json) => each.tracker)).map((x) => x.car);
    };
    return {
      runs: job.runs.map((run: Json) => race(runtime, track, run, 0, Infinity).seen),
      standings: job.standings.map((row: number) => order(row + 1)),
    };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

/** The command line names the file of jobs, and the file for each runtime's answers. */
export function main(runtimes: (typeof Runtime)[]): void {
  const jobs: Json[] = JSON.parse(readFileSync(process.argv[2], "utf8"));
  const answers = runtimes.map((runtime) => jobs.map((job) => play(runtime, job)));
  writeFileSync(process.argv[3], JSON.stringify(answers));
}
