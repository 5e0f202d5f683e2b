// Reads [{level, ...trial}] from the first file, and writes each race's outcome to the second.
import { readFileSync, writeFileSync } from "node:fs";
import { race, type Trial } from "./race";

const read = (path: string) => JSON.parse(readFileSync(path, "utf-8"));
const trials: (Trial & { level: string })[] = read(process.argv[2]);
writeFileSync(process.argv[3], JSON.stringify(trials.map((each) => race(read(each.level), each))));
