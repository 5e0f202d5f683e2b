"""A top-down racer on an exported Tiled map: `uv run examples/racer.py [MAP.tmx]`.

The arrow keys drive, R puts the car back on the road, and Escape ends the race. PyTMX reads the
map for drawing, and trackwright reads the same file for the rivals, the laps and the standings.
"""

import argparse
import math
from pathlib import Path

import numpy as np
import pygame
import pytmx
from pygame import Vector2

import trackwright as tw

WINDOW = Vector2(960, 600)
ZOOM = 7.0  # Pixels of the window to the metre.
GRASS, ROAD, KERB, YOU, RIVAL = "#3f7a45", "#4a4d55", "#eeeeee", "#ffd23f", "#e5484d"


def read_road(path: Path) -> list[tuple[list[Vector2], bool]]:
    """The first track's sectors in metres, and whether each starts at the start line."""
    tiled = pytmx.TiledMap(str(path))
    scale, left, top = (
        float(tiled.properties[f"tw_{key}"]) for key in ("pixels_per_metre", "origin_x", "origin_y")
    )

    def height(sector: pytmx.TiledObject) -> float:
        return tiled.get_object_by_id(int(sector.tw_from)).properties.get("tw_z", 0.0)

    return [
        ([Vector2(left + p.x / scale, top - p.y / scale) for p in each.points], each.tw_entry == 0)
        for each in sorted(tiled.get_layer_by_name("Sectors"), key=height)  # Bridges come last.
        if each.tw_route >= 0
    ]


def read_keys(speed: float) -> tw.Controls:
    keys = pygame.key.get_pressed()
    reverse = keys[pygame.K_DOWN] and speed < 0.5
    return tw.Controls(
        throttle=keys[pygame.K_UP] - reverse,
        brake=keys[pygame.K_DOWN] and not reverse,
        # Keys are all or nothing, so less lock at speed leaves the tyres some grip.
        steering=(keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]) / (1.0 + (speed / 10.0) ** 2),
    )


def draw(road: list, race: tw.Race, cars: list[tw.CarState], places: list[Vector2]) -> None:
    screen, player = pygame.display.get_surface(), race.settings.player

    def seen(points: list[Vector2]) -> list[Vector2]:
        return [WINDOW / 2 + (p - places[player]).reflect((0, 1)) * ZOOM for p in points]

    screen.fill(GRASS)
    for corners, is_start in road:
        entry_left, entry_right, exit_right, exit_left = pixels = seen(corners)
        pygame.draw.polygon(screen, ROAD, pixels)
        pygame.draw.line(screen, KERB, entry_left, exit_left, 2)
        pygame.draw.line(screen, KERB, entry_right, exit_right, 2)
        if is_start:
            pygame.draw.line(screen, KERB, entry_left, entry_right, 6)

    vehicle, font = race.geometry.track.vehicle, pygame.font.Font(None, 26)
    x, y = vehicle.length / 2, vehicle.width / 2
    outline = [(-x, -y), (x * 0.7, -y), (x, 0), (x * 0.7, y), (-x, y)]
    for number, (car, place) in enumerate(zip(cars, places, strict=True)):
        colour, name = (YOU, "You") if number == player else (RIVAL, f"Car {number + 1}")
        body = [place + Vector2(corner).rotate(car.heading) for corner in outline]
        pygame.draw.polygon(screen, colour, seen(body))
        screen.blit(
            font.render(f" {car.place}. {name} ", True, colour, "black"), (10, 24 * car.place + 16)
        )

    you = cars[player]
    status = f" Lap {you.lap}/{race.laps}   {you.lap_time:.1f} s   {you.speed * 3.6:.0f} km/h "
    status += "  Wrong way " * you.wrong_way + "  Off track: R resets " * you.off_track
    screen.blit(font.render(status, True, KERB, "black"), (10, 10))
    pygame.display.flip()


def play(path: Path, race: tw.Race) -> tw.Run:
    """Race until the player finishes or leaves, and return the player's run."""
    road, player = read_road(path), race.settings.player
    pygame.init()
    pygame.display.set_mode(WINDOW)
    pygame.display.set_caption(race.geometry.track.name)
    clock, owed, playing = pygame.time.Clock(), 0.0, True
    before = cars = [race.state(car) for car in range(race.settings.cars)]
    log = [(race.time, *cars[player].position)]
    while playing and not cars[player].finished:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                playing = False
            elif key == pygame.K_r:
                race.reset(player)
        # The race has a fixed step of its own, so a frame shows the cars between two steps.
        owed += min(clock.tick(60) / 1000, 0.25) / race.step_seconds
        for _ in range(math.floor(owed)):
            race.step(read_keys(cars[player].speed))
            before, cars = cars, [race.state(car) for car in range(race.settings.cars)]
            log.append((race.time, *cars[player].position))
        owed %= 1.0
        moves = zip(before, cars, strict=True)
        draw(
            road, race, cars, [Vector2(a.position[:2]).lerp(b.position[:2], owed) for a, b in moves]
        )
    pygame.quit()
    rows = np.array(log)
    return tw.Run(rows[:, 0], rows[:, 1:])


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("map", nargs="?", type=Path, default=Path(__file__).with_name("eight.tmx"))
    parser.add_argument("--cars", type=int, default=6)
    parser.add_argument("--laps", type=int, default=2)
    parser.add_argument("--run", default="run.csv", help="where to write your run")
    options = parser.parse_args(argv)
    try:
        last = options.cars - 1
        settings = tw.RaceSettings(cars=options.cars, laps=options.laps, player=last, human=True)
        race = tw.Race(tw.load(options.map).track(), settings)
        tw.write_run(play(options.map, race), options.run)
    except tw.TrackwrightError as error:
        raise SystemExit(str(error)) from None
    you = race.state(last)
    outcome = f"finished in place {you.place}" if you.finished else "retired"
    print(f"You {outcome}. Your run is in {options.run}.")


if __name__ == "__main__":
    main()
