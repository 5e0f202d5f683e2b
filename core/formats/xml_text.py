"""XML as text: parsed within limits and without entities, and written as Tiled writes it."""

import re
from collections.abc import Callable
from typing import NoReturn
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from ..errors import TrackwrightError
from .limits import MOST_DEPTH, MOST_PARTS, limit

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
"""Characters that XML cannot hold, even escaped."""

_CUT_SHORT = {
    expat.errors.codes[message]
    for message in (
        expat.errors.XML_ERROR_NO_ELEMENTS,
        expat.errors.XML_ERROR_UNCLOSED_TOKEN,
        expat.errors.XML_ERROR_PARTIAL_CHAR,
    )
}


def parse_xml(data: bytes, closed: Callable[[Element], None] | None = None) -> Element:
    """`closed` is told of each complete element, and may clear it to save memory."""
    limit(data.count(b"<") - data.count(b"</"), MOST_PARTS, "elements")
    builder = ElementTree.TreeBuilder(insert_comments=True)
    parser = expat.ParserCreate()
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        limit(depth, MOST_DEPTH, "levels of nesting")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        element = builder.end(tag)
        if closed:
            closed(element)
        depth -= 1

    def refuse(what: str) -> NoReturn:
        raise TrackwrightError(f"line {parser.CurrentLineNumber} declares {what}; remove that")

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    parser.CommentHandler = builder.comment
    parser.EntityDeclHandler = lambda *_: refuse("an entity")
    # Defaults are copied into every element, so they multiply a file as entities do.
    parser.AttlistDeclHandler = lambda *_: refuse("default attributes")
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        fault = "is cut short" if error.code in _CUT_SHORT else "is not valid XML"
        place = f"line {error.lineno}, column {error.offset + 1}"
        raise TrackwrightError(f"it {fault} at {place}") from None
    except (LookupError, ValueError):
        raise TrackwrightError("its encoding is not supported; save it as UTF-8") from None
    return builder.close()


def format_xml(root: Element) -> bytes:
    body = ElementTree.tostring(root, encoding="unicode").replace(" />", "/>")
    return NOT_XML.sub("\ufffd", f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n').encode()
