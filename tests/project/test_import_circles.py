"""No module imports itself by way of others, even inside a function or only for its types."""

from graphlib import CycleError, TopologicalSorter

import pytest

from support.imports import imports
from support.shared import ROOT


def circle(root):
    """The modules of one circle in core/ and addon/, or none."""
    paths = [path for folder in ("core", "addon") for path in (root / folder).rglob("*.py")]
    names = {
        path: ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        for path in paths
    }
    modules = set(names.values())

    def module_of(parts):
        """`from a import b` takes the module a.b if there is one, and else a name from a."""
        name = ".".join(parts)
        return name if name in modules else ".".join(parts[:-1])

    graph = {names[path]: set(map(module_of, imports(path, root))) for path in paths}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def test_there_is_no_import_circle():
    assert circle(ROOT) == []


@pytest.mark.parametrize(
    "back",
    [
        "from .a import A",
        "from . import a",
        "from ..track.a import A",
        "if TYPE_CHECKING:\n    from .a import A",
        "def later():\n    from .a import A",
    ],
)
def test_a_circle_is_found_however_it_is_written(tmp_path, back):
    folder = tmp_path / "core" / "track"
    folder.mkdir(parents=True)
    for name, text in {"__init__": "", "a": "from .b import B", "b": "from . import c"}.items():
        (folder / f"{name}.py").write_text(text)
    (folder / "c.py").write_text("")
    assert circle(tmp_path) == []
    (folder / "c.py").write_text(back)
    assert set(circle(tmp_path)) == {"core.track.a", "core.track.b", "core.track.c"}
