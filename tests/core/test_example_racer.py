"""The pygame racer, played with no window by a pilot who has only the keys."""

import math
import runpy
from collections import defaultdict

import pygame
import pytest

import trackwright as tw
from support.shared import ROOT


class Pilot:
    """Stands in for the keyboard and the clock, and keeps a picture of the race."""

    def __init__(self):
        self.race = self.picture = None
        self.script = {}

    def tick(self, _rate):
        if self.picture is None and self.race.time > 2:
            self.picture = pygame.display.get_surface().copy()
        if key := self.script.pop(round(self.race.time, 1), None):
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))
        return 200

    def keys(self):
        car = self.race.state(self.race.settings.player)
        x, y, _ = tw.pose_at(self.race.geometry, car.progress + 12, 0.3).position
        bearing = math.degrees(math.atan2(y - car.position[1], x - car.position[0]))
        error = (bearing - car.heading + 180) % 360 - 180
        pressed = {
            pygame.K_UP: car.speed < 14,
            pygame.K_LEFT: error > 2,
            pygame.K_RIGHT: error < -2,
        }
        return defaultdict(bool, pressed)


@pytest.fixture
def pilot(monkeypatch, tmp_path):
    pilot, start = Pilot(), tw.Race

    def watched(*arguments):
        pilot.race = start(*arguments)
        return pilot.race

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setattr(tw, "Race", watched)
    monkeypatch.setattr(pygame.time, "Clock", lambda: pilot)
    monkeypatch.setattr(pygame.key, "get_pressed", pilot.keys)
    return pilot


@pytest.fixture
def racer():
    return runpy.run_path(str(ROOT / "examples" / "racer.py"))


def test_a_lap_on_the_keys_gives_a_run_that_learning_accepts(pilot, racer, capsys):
    track = tw.load(ROOT / "examples" / "vectors" / "level.json").track()
    tw.save(tw.Level((track,)), "fresh.tmx", pixels_per_metre=3.0)
    racer["main"](["fresh.tmx", "--cars", "4", "--laps", "1"])
    assert "finished in place 4" in capsys.readouterr().out

    learned = tw.learn_line(track, [tw.read_run("run.csv")])
    assert len(learned.laps) == 1
    line = [node.racing_line for node in learned.track.nodes[:48]]
    assert sum(line) / len(line) == pytest.approx(0.3, abs=0.1)

    pygame.image.save(pilot.picture, "frame.png")  # For a person to look at.
    x, y = pilot.picture.get_rect().center
    assert pilot.picture.get_at((x, y)) == pygame.Color(racer["YOU"])
    assert pilot.picture.get_at((x - 20, y + 90)) == pygame.Color(racer["ROAD"])
    assert pilot.picture.get_at((x + 200, y)) == pygame.Color(racer["GRASS"])


def test_r_resets_and_escape_retires_on_the_shipped_map(pilot, racer, capsys):
    pilot.script = {1.0: pygame.K_r, 3.0: pygame.K_ESCAPE}
    racer["main"]([])
    assert "You retired" in capsys.readouterr().out
    assert [each.resets for each in pilot.race.results().cars if each.competence is None] == [1]
    assert 3 <= tw.read_run("run.csv").times[-1] < 4


def test_a_missing_map_is_one_sentence(racer):
    with pytest.raises(SystemExit, match=r"gone\.tmx"):
        racer["main"](["gone.tmx"])
