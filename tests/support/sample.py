"""The sample level, without Blender."""

from functools import cache

from .shared import ROOT


@cache
def sample_level():
    """Its module needs only the core, but importing it would import the add-on round it."""
    path, names = ROOT / "addon" / "sample" / "layout.py", {}
    source = path.read_text("utf-8").replace("from ...core.", "from trackwright.")
    exec(compile(source, path, "exec"), names)
    return names["sample_level"]()
