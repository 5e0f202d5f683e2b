"""Vehicle updates a second, beside SUMO on the same signalised grid.

The grid is 10 x 10, with one lane each way on 200 m roads at 50 km/h. Every junction but the four
corners has lights with 15 s of green, 3 s of yellow and 2 s of all-red. SUMO's network is built by
its own `netconvert` from the same waypoints and links, with no U-turns. Both simulate 300 s at
0.1 s steps with the same car. SUMO's cars all depart at time 0 from random places, on random routes
too long to finish, and it runs from files, on one thread, with no output and no teleporting.

SUMO's figure is the UPS that it prints, which leaves out loading. Ours is cars x steps over the
time of calling `Traffic.step` and then `Traffic.poses` at every step, as a game does. That likewise
leaves out building the network, but it does keep every step for a recording. The two take turns,
and each one's best of five counts.

SUMO models more than we do, such as drivers' imperfection and right of way by gaps in time, and
it decides for every car at every step. The ratio compares the cost of the same scene, not models.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from measure import ROOT, Figure, report

sys.path.insert(0, str(ROOT / "tests"))
from support.towns import grid
from trackwright.city import driving
from trackwright.city.network import compile_roads
from trackwright.traffic.simulation import Traffic, TrafficSettings

ROADS = grid(10, 200.0, "light")
SECONDS, STEP = 300.0, 0.1
TARGETS = {500: 10.0, 2000: 10.0}
ROUTE_ROADS = 30


def write_xml(path: Path, root: str, children: list[tuple[str, dict[str, object]]]) -> None:
    tree = ElementTree.Element(root)
    for tag, values in children:
        ElementTree.SubElement(tree, tag, {name: str(value) for name, value in values.items()})
    ElementTree.ElementTree(tree).write(path)


def run_tool(folder: Path, command: str) -> str:
    words = [*command.split(), "--xml-validation", "never"]
    return subprocess.run(words, cwd=folder, check=True, capture_output=True, text=True).stdout


def write_network(folder: Path) -> None:
    kinds = {"light": "traffic_light", "none": "priority"}
    nodes = [
        {"id": each.id, "x": each.position[0], "y": each.position[1], "type": kinds[each.control]}
        for each in ROADS.waypoints
    ]
    edges = [
        {"id": f"{a}_{b}", "from": a, "to": b, "speed": link.speed_limit, "width": link.lane_width}
        for link in ROADS.links
        for a, b in ((link.source, link.target), (link.target, link.source))
    ]
    write_xml(folder / "grid.nod.xml", "nodes", [("node", each) for each in nodes])
    write_xml(folder / "grid.edg.xml", "edges", [("edge", each) for each in edges])
    run_tool(
        folder,
        "netconvert -n grid.nod.xml -e grid.edg.xml -o grid.net.xml --no-turnarounds "
        "--tls.green.time 15 --tls.yellow.time 3 --tls.allred.time 2",
    )


def write_routes(folder: Path, cars: int) -> None:
    draws, onward = random.Random(1), compile_roads(ROADS).connections
    car = {
        "id": "car",
        "length": driving.CAR_LENGTH,
        "minGap": driving.SPACING - driving.CAR_LENGTH,
        "accel": driving.ACCELERATION,
        "decel": driving.BRAKING,
        "tau": driving.HEADWAY,
    }
    routes, vehicles = [], []
    for i in range(cars):
        link = draws.choice(ROADS.links)
        ids = draws.sample([link.source, link.target], 2)
        while len(ids) <= ROUTE_ROADS:
            ids.append(draws.choice([id_ for id_ in onward[ids[-1]] if id_ != ids[-2]]))
        edges = " ".join(f"{ids[k]}_{ids[k + 1]}" for k in range(ROUTE_ROADS))
        routes.append(("route", {"id": i, "edges": edges}))
        start = {"id": i, "type": "car", "route": i, "depart": 0, "departPos": "random_free"}
        vehicles.append(("vehicle", start))
    write_xml(folder / "grid.rou.xml", "routes", [("vType", car), *routes, *vehicles])


def sumo_rate(folder: Path, cars: int) -> float:
    printed = run_tool(
        folder,
        f"sumo -n grid.net.xml -r grid.rou.xml --step-length {STEP} --end {SECONDS} "
        "--time-to-teleport -1 --no-step-log --no-warnings --verbose",
    )
    values = dict(re.findall(r"(\w+): ([\d.]+)", printed))
    if int(values["Running"]) != cars:
        sys.exit(f"SUMO ran {values['Running']} cars, not {cars}.")
    return float(values["UPS"])


def our_rate(cars: int) -> float:
    traffic = Traffic(ROADS, TrafficSettings(cars=cars, seconds=SECONDS, step=STEP, seed=1))
    start = time.perf_counter()
    while not traffic.done:
        traffic.step()
        traffic.poses()
    return cars * SECONDS / STEP / (time.perf_counter() - start)


def figures(folder: Path) -> Iterator[Figure]:
    write_network(folder)
    for cars, target in TARGETS.items():
        write_routes(folder, cars)
        rates = [(our_rate(cars), sumo_rate(folder, cars)) for _ in range(5)]
        ours, theirs = map(max, zip(*rates, strict=True))
        detail = f"{ours:,.0f} updates a second against SUMO's {theirs:,.0f}"
        yield Figure(f"Traffic over SUMO, {cars} cars", ours / theirs, detail, at_least=target)


def main() -> int:
    if not (shutil.which("sumo") and shutil.which("netconvert")):
        sys.exit("This benchmark needs SUMO on the PATH: run `apt-get install sumo`.")
    with tempfile.TemporaryDirectory() as folder:
        return report(figures(Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
