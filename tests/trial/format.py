"""A format that test_new_format.py copies into core/formats/ of a copy of the tree."""

from ..errors import TrackwrightError
from ..level import Level, Node
from .format import FileType, Format, Loaded, Output, Reader, Writer
from .lines.centre_line import linked
from .options import Option

GREETING = Option(
    "greeting",
    "choice",
    "hello",
    label="Greeting",
    description="What the game says first",
    choices=(("hello", "Hello", "Politely"), ("oi", "Oi", "Rudely")),
)
OTHERS = (
    Option("rounds", "count", 3, label="Rounds", description="100% of the race"),
    Option("designer", "text", "", label="Designer", description="Who made it"),
    Option("music", "flag", True, label="Music", description="Play some"),
    Option("camera", "point", label="Camera", description="Where it stands"),
)
GAUGE = Option("gauge", "number", 6.0, label="Gauge", description="The road's width")


def read(source, options):
    if not source.data.startswith(b"dots"):
        raise TrackwrightError("it has no dots")
    rows = [map(float, line.split()) for line in source.data.splitlines()[1:]]
    nodes = [Node(i, (x, y, 0.0), options["gauge"]) for i, (x, y) in enumerate(rows, 1)]
    return Loaded(Level((linked(source.path.stem, nodes, False),)))


def dots(export):
    nodes = export.compiled().level.track().nodes
    return "".join(["dots\n", *("{} {}\n".format(*each.position) for each in nodes)]).encode()


def write_game(export):
    settings = " ".join(map(str, export.options.values()))
    return Output({"game.txt": settings.encode(), "data/road.dots": dots(export)}, ("A trial.",))


FORMAT = Format(
    "trial",
    "Trial",
    Reader(noun="dots", suffixes=(".dots",), read=read, options=(GAUGE,)),
    (
        Writer(
            name="trial",
            label="Trial Game",
            description="A folder that plays",
            write=write_game,
            options=(GREETING, *OTHERS),
        ),
        Writer(
            name="dots",
            label="Dots",
            description="The nodes",
            write=lambda export: Output(dots(export)),
            file=FileType(
                noun="a list of dots",
                suffix=".dots",
                matches=lambda file, _: file.read_bytes().startswith(b"dots"),
            ),
        ),
    ),
)
