// Prints the errors and warnings that Khronos's validator finds in each file.
import { readFileSync } from "node:fs";
import { validateBytes } from "gltf-validator";

async function faults(file: string): Promise<unknown[]> {
  const report = await validateBytes(new Uint8Array(readFileSync(file)), { maxIssues: 0 });
  return report.issues.messages.filter((each: { severity: number }) => each.severity < 2);
}

Promise.all(process.argv.slice(2).map(faults)).then((found) => console.log(JSON.stringify(found)));
