"""Playing folders of test vectors through the runtimes' trackers, and comparing what they saw."""

import json
import re
import shutil
import sys

import numpy as np

from trackwright import Run, compile_track, load, read_run, save

from .engines import run_godot, run_node
from .shared import ROOT

sys.path.append(str(ROOT / "examples"))
import answers
import make
import random_runs

__all__ = ["answers", "make", "random_runs"]

VECTORS = ROOT / "examples" / "vectors"
SHIPPED = [each.parent for each in sorted(VECTORS.rglob("expected.json"))]
TYPESCRIPT = ROOT / "runtimes" / "typescript"
_PLAYERS = ROOT / "tests" / "engines" / "tracking"


def jobs_of(folder):
    """One for each track: what a player needs, and under `expected` what it should answer."""
    entries = {each["run"]: each for each in json.loads((folder / "expected.json").read_bytes())}
    tracks = json.loads((folder / "level.json").read_bytes())["tracks"]
    jobs = []
    for track, field in zip(
        tracks, json.loads((folder / "standings.json").read_bytes()), strict=True
    ):
        runs = [entries[name] for name in field["runs"]]
        jobs.append(
            {
                "level": str(folder / "level.json"),
                "track": field["track"],
                "runs": [run_of(read_run(folder / each["run"]), each) for each in runs],
                "standings": [each["row"] for each in field["orders"]],
                "expected": {
                    "folder": folder.name,
                    "width": track["derived"]["tracking"]["width"],
                    "runs": runs,
                    "standings": [each["cars"] for each in field["orders"]],
                },
            }
        )
    return jobs


def run_of(run, entry):
    rows = [
        [time, *point] for time, point in zip(run.times.tolist(), run.points.tolist(), strict=True)
    ]
    looks = [each["row"] for each in entry["respawns"]]
    return {"rows": rows, "looks": looks} | {key: entry[key] for key in ("race_laps", "resets")}


def on_axes(jobs, axes, folder):
    """The same jobs, with each level exported again."""
    paths = {}
    for level in dict.fromkeys(job["level"] for job in jobs):
        paths[level] = folder / f"{axes}_{len(paths)}.json"
        save(load(level), paths[level], axes=axes, all_keys=True)
    return [job | {"level": str(paths[job["level"]])} for job in jobs]


def faults(job, answer):
    expected = job["expected"]
    if "error" in answer:
        return [f"{expected['folder']}: {answer['error']}"]
    found = [
        f"{expected['folder']}/{wanted['run']}: {each}"
        for wanted, seen in zip(expected["runs"], answer["runs"], strict=True)
        for each in answers.differences(wanted, seen, expected["width"])
    ]
    if answer["standings"] != expected["standings"]:
        found.append(f"{expected['folder']}: the standings are {answer['standings']}.")
    return found


def _files(jobs, folder):
    """A player is not told what is expected."""
    (folder / "jobs.json").write_text(json.dumps([job | {"expected": None} for job in jobs]))
    return folder / "jobs.json", folder / "answers.json"


def play_python(jobs):
    """With the gates watched, so that no update takes the short ways that made the vectors."""
    found = []
    for job in jobs:
        geometry = compile_track(load(job["level"]).track(job["track"]))
        field = [_drive(job["track"], each) for each in job["runs"]]
        runs = [answers.play(geometry, each, on_gate=lambda _: None)[1] for each in field]
        found.append({"runs": runs, "standings": [x["cars"] for x in make.orders(geometry, field)]})
    return found


def _drive(track, run):
    rows, resets = np.array(run["rows"]), [(each["row"], each["slot"]) for each in run["resets"]]
    return answers.Drive(track, Run(rows[:, 0], rows[:, 1:]), tuple(resets), run["race_laps"])


def play_typescript(jobs, folder, sources=(TYPESCRIPT,)):
    """For each copy of the runtime's source, an answer to each job."""
    names = [f"copy{index}" for index in range(len(sources))]
    lines = [f"import {{ main }} from {json.dumps(str(_PLAYERS / 'play'))};"]
    for name, source in zip(names, sources, strict=True):
        lines.append(f"import * as {name} from {json.dumps(str(source / 'index'))};")
    (folder / "main.ts").write_text("\n".join([*lines, f"main([{', '.join(names)}]);"]))
    paths = _files(jobs, folder)
    run_node(folder / "main.ts", folder, *paths)
    return json.loads(paths[1].read_bytes())


def play_gdscript(jobs, folder):
    project, paths = runtime_project(folder / "project"), _files(jobs, folder)
    shutil.copy(_PLAYERS / "play.gd", project)
    run_godot(project, "-s", "play.gd", "--", *paths)
    return json.loads(paths[1].read_bytes())


def runtime_project(project):
    """A Godot project of the runtime alone, whose classes are known without an import."""
    shutil.copytree(ROOT / "runtimes/godot/addons/trackwright/runtime", project)
    (project / "project.godot").write_text("config_version=5\n")
    (project / ".godot").mkdir()
    classes = [
        f'{{"base": &"RefCounted", "class": &"{name}", "icon": "", "is_abstract": false, '
        f'"is_tool": false, "language": &"GDScript", "path": "res://{script.name}"}}'
        for script in sorted(project.glob("*.gd"))
        for name in re.findall(r"^class_name (\w+)", script.read_text("utf-8"), re.MULTILINE)
    ]
    (project / ".godot/global_script_class_cache.cfg").write_text(f"list=[{', '.join(classes)}]\n")
    return project
