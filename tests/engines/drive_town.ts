// Runs each job of a file, and writes what its cars did. drive_town.gd does the same.
import { readFileSync, writeFileSync } from "node:fs";
import { Traffic } from "../../runtimes/typescript/traffic";

for (const job of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  const level = JSON.parse(readFileSync(job.level, "utf8"));
  const traffic = new Traffic(level, job.cars, job.seed, job.obstacles);
  const rows: number[] = [];
  for (let step = 0; step < job.steps; step++) {
    traffic.step(job.dt, traffic.time < job.until ? job.obstacles : []);
    for (const car of traffic.cars) rows.push(...car.point, ...car.forward, car.speed, +car.away);
  }
  writeFileSync(job.output, new Float64Array(rows));
}
