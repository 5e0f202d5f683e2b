"""XML as text: parsed within limits and without entities, and written as Tiled writes it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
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
_SPACED_END = re.compile(r"(<!--.*?-->|<\?.*?\?>)| (?=/>)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Document:
    root: Element
    before: str = ""
    """The comments, instructions and DOCTYPE between the XML declaration and the root."""
    after: str = ""


def parse_xml(
    data: bytes, closed: Callable[[Element], None] | None = None, *, remarks: bool = False
) -> Document:
    """`closed` is told of each complete element, and may clear it to save memory.

    With `remarks`, comments and processing instructions stay in the tree.
    """
    limit(data.count(b"<") - data.count(b"</"), MOST_PARTS, "elements")
    builder = ElementTree.TreeBuilder(insert_comments=remarks, insert_pis=remarks)
    before: list[str] = []
    after: list[str] = []
    outside = before
    parser = expat.ParserCreate()
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, outside
        depth, outside = depth + 1, after
        limit(depth, MOST_DEPTH, "levels of nesting")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        element = builder.end(tag)
        if closed:
            closed(element)
        depth -= 1

    def other(text: str) -> None:
        if remarks and not depth:
            outside.append(text)

    def comment(text: str) -> None:
        builder.comment(text)
        other(f"<!--{text}-->")

    def instruction(target: str, text: str) -> None:
        builder.pi(target, text)
        other(f"<?{target} {text}?>" if text else f"<?{target}?>")

    def refuse(what: str) -> NoReturn:
        raise TrackwrightError(f"line {parser.CurrentLineNumber} declares {what}; remove that")

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    parser.CommentHandler = comment
    parser.ProcessingInstructionHandler = instruction
    parser.XmlDeclHandler = lambda *_: None  # We write our own, since the encoding may change.
    parser.DefaultHandlerExpand = other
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
    around = (re.sub("\r\n?", "\n", "".join(each)).strip() for each in (before, after))
    return Document(builder.close(), *around)


def format_xml(document: Document) -> bytes:
    body = ElementTree.tostring(document.root, encoding="unicode").replace("\r", "&#13;")
    has_remarks = "<!--" in body or "<?" in body
    body = _SPACED_END.sub(r"\1", body) if has_remarks else body.replace(" />", "/>")
    parts = ('<?xml version="1.0" encoding="UTF-8"?>', document.before, body, document.after)
    return NOT_XML.sub("\ufffd", "\n".join(filter(None, parts)) + "\n").encode()
