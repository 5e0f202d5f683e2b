"""A scene knows where its level lies in the world, to the last digit."""

from dataclasses import replace

import numpy as np
import pytest

from support import blender, towns
from support.blender import bpy, ops
from support.mapped import HOME, osm
from support.mapped_towns import EAST, MAIN, NORTH
from support.tracks import ring
from trackwright import check, load, save
from trackwright.formats import globe
from trackwright.formats.origins import moved, positions_of
from trackwright.level import Level, Origin
from trackwright.precision import stored

ON_A_GRID = Origin((512345.678901234, 5412345.123456789, 0.1 + 0.2), credit="© Survey")
ON_THE_GLOBE = Origin((0.0, 0.0, 431.25), 47.123456789012345, -11.98765432109876, credit="A map")


def imported(path, level, **options):
    save(level, path)
    ops.import_level(filepath=str(path), **options)


def circuit(origin, name="Circuit"):
    return Level((stored(replace(ring(8), name=name)),), origin=origin)


def far_off(x, y, name="Circuit"):
    return replace(moved(circuit(None, name), (x, y, 0.0)), origin=None)


def places(track):
    return positions_of(Level((track,)))


@pytest.mark.parametrize("origin", [ON_A_GRID, ON_THE_GLOBE])
def test_an_origin_survives_undo_saving_appending_and_export(tmp_path, origin):
    bpy.ops.ed.undo_push()
    imported(tmp_path / "in.json", replace(circuit(origin), roads=towns.star()))
    bpy.ops.ed.undo_push()
    before = blender.level()
    ops.forget_origin()
    bpy.ops.ed.undo_push()
    assert blender.level() == replace(before, origin=None)
    bpy.ops.ed.undo()
    blend = blender.save_and_reopen(tmp_path)
    assert blender.level().origin == origin
    for name in ("Circuit", "Roads"):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.wm.append(directory=f"{blend}/Collection", filename=name)
        ops.export_level(filepath=str(tmp_path / "out.json"))
        assert load(tmp_path / "out.json").origin == origin


@pytest.mark.parametrize("suffix", [".json", ".tmx"])
def test_a_far_level_comes_to_the_origin_and_an_export_gives_its_coordinates_back(tmp_path, suffix):
    level = far_off(512345.678, 5412345.123)
    imported(tmp_path / f"in{suffix}", level)
    assert np.abs(positions_of(blender.level())).max() < 101
    ops.export_level(filepath=str(tmp_path / "out.json"), source_coordinates=True)
    found = positions_of(load(tmp_path / "out.json"))
    assert found == pytest.approx(positions_of(level), abs=1e-3, rel=0)


@pytest.mark.parametrize("suffix", [".json", ".tmx"])
@pytest.mark.parametrize("source_coordinates", [False, True])
@pytest.mark.parametrize("origin", [ON_A_GRID, ON_THE_GLOBE, None])
def test_an_update_from_the_own_export_shifts_nothing(tmp_path, origin, source_coordinates, suffix):
    blender.add(circuit(origin) if origin else stored(far_off(60_000, 0)))
    before, out = blender.level(), str(tmp_path / f"out{suffix}")
    ops.export_level(filepath=out, source_coordinates=source_coordinates)
    ops.import_level(filepath=out)
    assert blender.level().origin == origin
    assert positions_of(blender.level()) == pytest.approx(positions_of(before), abs=1e-4, rel=0)


def test_a_second_file_on_the_same_grid_lies_rightly_against_the_first(tmp_path):
    imported(tmp_path / "a.json", far_off(500_000, 4_000_000, "A"))
    imported(tmp_path / "b.json", far_off(500_300.25, 3_999_950, "B"))
    a, b = blender.level().tracks
    assert places(b) - places(a) == pytest.approx(np.tile((300.25, -50, 0), (8, 1)), abs=1e-3)
    assert blender.level().origin.position == (500_000, 4_000_000, 0)


def test_a_second_file_on_the_globe_keeps_its_latitudes_and_adds_its_credit(tmp_path):
    nearby = Origin((0.0, 0.0, 440.0), 47.126, -11.984, credit="A log")
    imported(tmp_path / "a.json", circuit(ON_THE_GLOBE, "A"))
    imported(tmp_path / "b.json", circuit(nearby, "B"))
    level = blender.level()
    assert level.origin == replace(ON_THE_GLOBE, credit="A map; A log")
    found = globe.to_degrees(places(level.tracks[1]), level.origin)
    true = globe.to_degrees(places(ring(8)), nearby)
    assert np.array(found) == pytest.approx(np.array(true), abs=1e-8, rel=0)
    assert places(level.tracks[1])[:, 2] == pytest.approx(8.75)


@pytest.mark.parametrize("other", [ON_A_GRID, replace(ON_THE_GLOBE, latitude=-33.0), None])
def test_files_from_different_places_give_only_their_credits_and_say_so(tmp_path, capfd, other):
    out = tmp_path / "out.json"
    imported(tmp_path / "a.json", circuit(ON_THE_GLOBE, "A"))
    imported(tmp_path / "b.json", circuit(other, "B"))
    assert "A and B come from different places" in capfd.readouterr().out
    ops.export_level(filepath=str(out))
    assert "A and B come from different places" in capfd.readouterr().out
    credits = "A map" + ("; © Survey" if other == ON_A_GRID else "")
    assert load(out).origin == Origin(credit=credits)
    ops.import_level(filepath=str(out))  # An update, which leaves each part its own origin.
    ops.export_level(filepath=str(out), collection="B")
    assert load(out).origin == other
    ops.forget_origin(collection="B")
    ops.export_level(filepath=str(out))
    assert "different places" not in capfd.readouterr().out
    assert load(out).origin == ON_THE_GLOBE


def import_crossroads(path, east=0, latitude="59."):
    ways = (([(x + east, y) for x, y in line], MAIN) for line in (EAST, NORTH))
    path.write_text(osm(*ways).replace('lat="59.', f'lat="{latitude}'))
    ops.import_level(filepath=str(path), fix=True)


def test_neighbouring_extracts_line_up(tmp_path):
    for east in (0, 450):
        import_crossroads(tmp_path / f"{east}.osm", east)
    level = blender.level()
    xs = globe.to_metres(*globe.to_degrees(positions_of(level), level.origin), HOME)[:, 0]
    assert sorted(set(xs.round(1))) == [-200, 0, 200, 250, 450, 650]


def test_a_far_off_town_moves_aside_and_keeps_its_place_and_its_credit(tmp_path, capfd):
    out = tmp_path / "out.json"
    import_crossroads(tmp_path / "a.osm")
    import_crossroads(tmp_path / "b.osm", latitude="58.")
    assert "It is moved east" in capfd.readouterr().out
    ops.export_level(filepath=str(out))
    assert not check(load(out))
    assert "OpenStreetMap contributors" in load(out).origin.credit
    ops.export_level(filepath=str(out), collection="Roads.001")
    moved_town, alone = load(out), load(tmp_path / "b.osm")
    assert positions_of(moved_town)[:, 0].min() == pytest.approx(300, abs=0.1)
    found, true = (globe.to_degrees(positions_of(x), x.origin) for x in (moved_town, alone))
    assert np.array(found) == pytest.approx(np.array(true), abs=1e-7, rel=0)


def test_the_line_is_learned_from_a_gps_log_about_the_scenes_origin(tmp_path):
    imported(tmp_path / "a.json", Level((ring(32),), origin=ON_THE_GLOBE))
    angles = np.linspace(-0.2, 6.6, 137)
    points = 102.5 * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    fixes = "".join(
        f'<trkpt lat="{north:.8f}" lon="{east:.8f}">'
        f"<time>2020-01-01T10:00:{row / 4:05.2f}Z</time></trkpt>"
        for row, (north, east) in enumerate(np.transpose(globe.to_degrees(points, ON_THE_GLOBE)))
    )
    (tmp_path / "lap.gpx").write_text(f"<gpx><trk><trkseg>{fixes}</trkseg></trk></gpx>")
    ops.learn_from_files(filepath=str(tmp_path / "lap.gpx"))
    line = [node.racing_line for node in blender.level().track().nodes]
    assert line == pytest.approx([0.5] * 32, abs=0.25), "smoothed within 1.25 m of the log"


def test_a_track_drawn_beside_an_imported_one_shares_its_origin(tmp_path):
    imported(tmp_path / "a.json", circuit(ON_A_GRID))
    ops.new_track(nodes=8)
    assert blender.level().origin == ON_A_GRID
    bpy.data.batch_remove(list(bpy.data.collections["Circuit"].objects))
    assert blender.level().origin is None
    with pytest.raises(RuntimeError, match="has no origin"):
        ops.forget_origin()
