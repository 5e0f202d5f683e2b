// Prints the draw for each key in a file.
import { readFileSync } from "node:fs";
import { draw } from "../../../runtimes/typescript";

const keys: [number, number, number, number][] = JSON.parse(readFileSync(process.argv[2], "utf-8"));
console.log(JSON.stringify(keys.map((key) => draw(...key) * 2 ** 32)));
