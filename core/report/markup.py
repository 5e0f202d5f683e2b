"""HTML in which all text is escaped, unless `tag` made it."""

import re
import unicodedata
from collections.abc import Iterable
from html import escape
from typing import TypeAlias

_LONGEST_NAME = 80  # Characters.
_LONGEST_TEXT = 500
_VOID = {"input", "link", "meta"}
_PLANES = "".join(f"{chr(end - 2)}{chr(end - 1)}" for end in range(0x10000, 0x110001, 0x10000))
_NOT_HTML = re.compile(f"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef{_PLANES}]")
# Left open, one of these would turn round the rest of its sentence.
_DIRECTING = re.compile("[\u202a-\u202e\u2066-\u2069]")


class Markup(str):
    """Text that is HTML already."""

    __slots__ = ()


Content: TypeAlias = "str | Iterable[Content] | None"


def tag(name: str, /, *content: Content, **attributes: str | float | None) -> Markup:
    """`class_` is written as "class", and `aria_label` as "aria-label". None leaves one out."""
    given = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_html(x if isinstance(x, str) else number(x))}"'
        for key, x in attributes.items()
        if x is not None
    )
    return Markup(f"<{name}{given}>" + ("" if name in _VOID else f"{_html(content)}</{name}>"))


def _html(content: Content) -> str:
    if isinstance(content, Markup):
        return content
    if isinstance(content, str):
        text = _NOT_HTML.sub("\ufffd", _DIRECTING.sub("", content))
        return escape(re.sub("[\t\n\f\r]", " ", text))
    return "".join(map(_html, content or ()))


def number(value: float) -> str:
    return f"{round(value, 2) + 0.0:g}"


def percent(share: float) -> str:
    return f"{number(100.0 * share)}%"


def shortened(name: str, longest: int = _LONGEST_NAME) -> str:
    return name if len(name) <= longest else f"{name[: longest - 1]}…"


def named(name: str) -> Markup:
    """A name that keeps its direction of writing to itself."""
    return tag("bdi", shortened(name))


def sentence(text: str, names: Iterable[str]) -> Content:
    """With those of the names set apart that would swamp it or change the order of its words."""
    awkward = {
        name
        for name in names
        if len(name) > _LONGEST_NAME
        or any(unicodedata.bidirectional(each) in ("R", "AL") for each in name)
    }
    parts = [text]  # Text and names by turns.
    for name in sorted(awkward, key=lambda each: (-len(each), each)):
        parts = [
            piece
            for index, part in enumerate(parts)
            for piece in (
                [part] if index % 2 else [x for rest in part.split(name) for x in (name, rest)][1:]
            )
        ]
    return [
        named(part) if index % 2 else shortened(part, _LONGEST_TEXT)
        for index, part in enumerate(parts)
    ]
