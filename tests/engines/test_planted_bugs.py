"""The shipped vectors catch bugs: each is planted in a copy of the TypeScript runtime."""

import shutil

import pytest

from support.vectors import SHIPPED, TYPESCRIPT, faults, jobs_of, play_typescript

pytestmark = pytest.mark.slow

NO_SWEEP = ("tracker", "i < strides; i++", "i < 0; i++")
# Each edit is a file, a text that it has once, and what takes its place.
BUGS = {
    "ignored heights": [("tracker", "to: Point = [x, y, z]", "to: Point = [x, y, NaN]")],
    "reversed standings": [("tracker", "].sort(rank);", "].sort(rank).reverse();")],
    "zero tolerance": [("excursion", "track.rules.tolerance ?? this.width", "0")],
    "a forgiven cut": [("excursion", "gain && gain <= this.allowance", "gain")],
    "no backward rejoin": [("excursion", 'along ? { kind: "rejoin", place } : null', "null")],
    "no rejoin a little way back": [("excursion", "gain < -this.tolerance - driven", "gain < 0")],
    "no lap on rejoin": [("tracker", "      this.countLaps(time);\n    } else", "} else")],
    "wrong-way never clearing": [("tracker", "(this.wrongWay ? 0 :", "(this.wrongWay ? -1e9 :")],
    "one gate per update": [NO_SWEEP, ("track", "      at = next;\n", "at = next; break;\n")],
    "only the end of a move judged": [NO_SWEEP],
    "decks not told apart": [("track", "sectors.length < 2 || Number", "true || Number")],
    "a rejoin beneath the road": [("excursion", " || this.isUnder(place)", "")],
    "finishers ranked by progress": [("tracker", "finish(a) - finish(b) ||", "")],
    "ties not by grid slot": [("tracker", " || a.car - b.car", "")],
    "cuts that never add up": [("tracker", "this.history.saved += saved;", "")],
    "a tolerance that never comes back": [("excursion", " - repaid / track.rules.refill", "")],
    "cuts by stations alone": [("excursion", "this.ways.lengthTo(place)", "Infinity")],
    "a failure path as a shortcut": [("excursion", "!place.sector.loses ||", "true ||")],
    "checkpoints ignored": [("track", 'source.cut_rule === "checkpoints"', "false")],
    "a marked checkpoint forgiven": [("excursion", "place.progress >= this.dueMarked ||", "")],
    "no run-off": [("track", "source.run_off / this.unit", "0")],
    "no change of route": [("tracker", "if (other === sector) return", "return")],
    "a lap ahead on the grid": [
        ("tracker", "track.place(each, p, 0)", "track.place(each, p, this.track.length / 2)")
    ],
    "no way in from the paddock": [("tracker", "this.placed = Boolean(spawn);", "")],
    "laps timed to the update": [
        ("tracker", "this.countLaps(leaving(at))", "this.countLaps(time)")
    ],
    "progress without the bend": [("sector", "4 * bend * entry", "0")],
    "a respawn at the gate": [("tracker", "sector.centre(u)", "sector.centre(0)")],
    "a reset that leaves the car behind": [
        ("tracker", "[pose.point, 0, false]", "[this.point, 0, false]")
    ],
}


@pytest.fixture(scope="module")
def caught(tmp_path_factory):
    """What the vectors find wrong with each copy. The first has no bug."""
    folder, bugs = tmp_path_factory.mktemp("bugs"), {"none": []} | BUGS
    copies = [shutil.copytree(TYPESCRIPT, folder / f"copy{i}") for i in range(len(bugs))]
    for copy, (bug, edits) in zip(copies, bugs.items(), strict=True):
        for name, old, new in edits:
            source = (path := copy / f"{name}.ts").read_text("utf-8")
            assert source.count(old) == 1, f"To plant {bug}, {path.name} must have {old!r} once."
            path.write_text(source.replace(old, new), "utf-8")
    jobs = [job for each in SHIPPED for job in jobs_of(each)]
    found = {}
    for bug, answers in zip(bugs, play_typescript(jobs, folder, copies), strict=True):
        assert not [each for each in answers if "error" in each], f"It only crashes with {bug}."
        found[bug] = [x for job, each in zip(jobs, answers, strict=True) for x in faults(job, each)]
    return found


def test_a_copy_with_no_bug_passes(caught):
    assert caught["none"] == []


@pytest.mark.parametrize("bug", BUGS)
def test_the_vectors_catch(bug, caught):
    assert caught[bug]
