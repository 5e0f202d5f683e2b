"""The folder of an add-on track."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from ....diagnostics import listed
from ....errors import TrackwrightError
from ....inputs import either
from ....level import Level
from ....track.geometry import TrackGeometry
from ....track.markers import marker_places
from ....track.names import node_name
from ....track.section import JUMP, stretches
from ...format import Export, Output, Writer
from ...games.level_warnings import level_warnings
from ...games.models import model_of
from ...games.picture import png, top_view
from ...limits import MOST_NAMED
from ...model import Model
from ..scene import ITEMS
from .checks import checks_xml
from .frame import Frame, add, text, xml_file
from .graph import Graph, graph_of, graph_xml, quads_xml
from .karts import one_line, refuse_unfit, starts_of
from .pads import jumps_of
from .spm import spm
from .surfaces import Surfaces
from .world import faces_of

_MODEL, _SCREENSHOT = "track.spm", "screenshot.png"
_STARTERS = frozenset({"track.xml"})  # Nothing in it has to follow the level.
_PICTURE = (512, 384)  # Pixels. The game's menus show 4:3.
_RACE = 6000.0  # Metres, which a race of up to three laps keeps within.
_SIGHT = 1500.0  # Metres.
_DROP = 0.3  # Metres over the road, from which the game drops a kart.
_SKY, _HAZE = "60 130 230", "150 185 230"
_STEEPEST_BANK = 35.0


def _write(export: Export) -> Output:
    if not export.level.tracks:
        raise TrackwrightError("the level has no track, and SuperTuxKart needs one; draw a circuit")
    _refuse_folder(export.path.resolve())
    compiled = export.compiled()
    refuse_unfit(geometry := compiled.tracks[0])
    frame, graph, surfaces = Frame.around(geometry.centres), graph_of(geometry), Surfaces()
    scene = _scene(geometry, graph, frame)
    model, jumps = model_of(export, compiled), list(jumps_of(geometry))
    faces = faces_of(model, geometry, jumps, surfaces)
    roots = _track(export.level, geometry), quads_xml(graph, frame), graph_xml(graph), scene
    files = {f"{root.tag}.xml": xml_file(root) for root in (*roots, surfaces.root)}
    files |= {_MODEL: spm(faces, frame), _SCREENSHOT: model.screenshot or _map(model, geometry)}
    warnings = *_left_out(export.level, geometry), *filter(None, (x.warning for x in jumps))
    return Output(files | surfaces.files, (*level_warnings(compiled), *warnings), _STARTERS)


def _refuse_folder(folder: Path) -> None:
    if "\\" in folder.name:
        raise TrackwrightError("SuperTuxKart finds no folder with a \\ in its name; choose another")
    if [each.lower() for each in folder.parts[-2:]] == ["addons", "tracks"]:
        raise TrackwrightError(
            "SuperTuxKart keeps all of its add-on tracks there; name a new folder inside it"
        )


def _track(level: Level, geometry: TrackGeometry) -> Element:
    return add(
        Element("file"),
        "track",
        name=one_line(geometry.track.name) or "Track",
        version=7,
        groups="Add-Ons",
        designer=one_line(level.origin.credit if level.origin else "") or "Trackwright",
        music="kart_grand_prix.music",
        screenshot=_SCREENSHOT,
        default_number_of_laps=min(max(int(_RACE / geometry.length), 1), 3),
        reverse="N",
        smooth_normals="Y",
    )


def _scene(geometry: TrackGeometry, graph: Graph, frame: Frame) -> Element:
    root = Element("scene")
    add(root, "track", model=_MODEL, x=0, y=0, z=0)
    fog = {"fog_color": _HAZE, "fog_max": 0.8, "fog_start": 150, "fog_end": text(_SIGHT)}
    light = {"sun_diffuse": "235 228 212", "sun_specular": "80 80 80", "ambient": "130 130 135"}
    add(root, "sun", xyz="-400 800 -500", **light, fog="true", **fog)
    add(root, "sky-color", rgb=_SKY)
    add(root, "camera", far=text(_SIGHT))
    for pose in starts_of(geometry):
        place = frame.attributes(np.add(pose.position, (0.0, 0.0, _DROP)))
        add(root, "start", **place, h=text((90.0 - pose.heading) % 360.0))
    root.append(checks_xml(geometry, graph, frame))
    places, gaps = marker_places(geometry), stretches(geometry, "span") == JUMP
    for row, marker in enumerate(geometry.track.markers):
        if marker.kind in ITEMS:
            # The game drops an item to the ground, so one that is in the road would fall through.
            sunk = 0.0 if places.beside[row] else max(-places.above[row], 0.0)
            place = frame.attributes(np.add(marker.position, (0.0, 0.0, sunk)))
            add(root, marker.kind, **place, **{"drop": "N"} if gaps[places.sectors[row]] else {})
    return root


def _map(model: Model, geometry: TrackGeometry) -> bytes:
    edges = np.concatenate([geometry.left, geometry.right])[:, :2]
    metres = 1.15 * float((np.ptp(edges, axis=0) / _PICTURE).max())
    x, y = (edges.min(axis=0) + edges.max(axis=0)) / 2.0
    width, height = _PICTURE
    left, top = x - metres * width / 2.0, y + metres * height / 2.0
    return png(top_view(model, left, top, metres, width, height))


def _left_out(level: Level, geometry: TrackGeometry) -> Iterator[str]:
    track = geometry.track
    if len(level.tracks) > 1:
        yield f"SuperTuxKart races one track in a folder, and this one is {track.name}."
    if level.roads.links:
        yield "SuperTuxKart has no traffic, so the streets are empty."
    if kinds := sorted({each.kind for each in track.markers} - {"boost", *ITEMS}):
        named = listed([repr(each[:40]) for each in kinds], MOST_NAMED)
        yield (
            f"Markers of kind {named} are left out. SuperTuxKart takes {either(['boost', *ITEMS])}."
        )
    if any(each.speed_limit for each in track.nodes):
        yield "SuperTuxKart has no speed limits, so they are left out."
    steepest = max(track.nodes, key=lambda each: abs(each.bank))
    if abs(steepest.bank) > _STEEPEST_BANK:
        yield f"The bank at {node_name(steepest)} is so steep that the karts may slide off it."
    if "ice" in {track.off_road, *(each.surface for each in track.nodes)}:
        yield "Ice is slippery in SuperTuxKart only on steep slopes."


WRITER = Writer(
    name="supertuxkart",
    label="SuperTuxKart Track",
    description="An add-on track for SuperTuxKart",
    write=_write,
    wants_screenshot=True,
)
