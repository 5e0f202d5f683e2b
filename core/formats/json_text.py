"""JSON as text: parsed within limits, and written one record to a line."""

import json
from collections import Counter
from typing import Any

import numpy as np

from ..errors import TrackwrightError
from .files import encoding_of
from .limits import MOST_DEPTH, MOST_PARTS, limit

_CHUNK = 1 << 20
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))

_compact = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=np.generic.item).encode


def parse_json(data: bytes) -> Any:
    """NaN and infinities pass, so that whoever reads the value can name its path."""
    try:
        encoding = encoding_of(data)
        _check_structure(data if "utf-8" in encoding else data.decode(encoding).encode())
        return json.loads(data.decode(encoding), object_pairs_hook=_record)
    except UnicodeDecodeError as error:
        raise TrackwrightError(f"byte {error.start} is not {error.encoding.upper()} text") from None
    except json.JSONDecodeError as error:
        cut = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        fault = "is cut short" if cut else "is not valid JSON"
        raise TrackwrightError(f"it {fault} at line {error.lineno}, column {error.colno}") from None
    except ValueError:  # Python refuses to convert an integer that long.
        raise TrackwrightError("it holds a number with thousands of digits") from None


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        owner = f"the object with id {values['id']!r:.20}" if "id" in values else "an object"
        raise TrackwrightError(f"{owner} has the key {key[:40]!r} twice")
    return values


def _check_structure(data: bytes) -> None:
    """Count brackets outside strings, before the parser spends stack and memory on them."""
    depth = parts = quotes = 0
    escape = b""
    for start in range(0, len(data), _CHUNK):
        chunk = (escape + data[start : start + _CHUNK]).replace(b"\\\\", b"")
        escape = b"\\" if chunk.endswith(b"\\") else b""
        marks = np.frombuffer(chunk.replace(b'\\"', b"").translate(None, _NOT_STRUCTURE), np.uint8)
        is_quote = marks == ord('"')
        brackets = marks[~is_quote & ((np.cumsum(is_quote) + quotes) % 2 == 0)]
        opens = (brackets == ord("[")) | (brackets == ord("{"))
        deepest = depth + int(np.cumsum(np.where(opens, 1, -1)).max(initial=0))
        limit(deepest, MOST_DEPTH, "levels of nesting")
        opened = int(np.count_nonzero(opens))
        depth += 2 * opened - len(brackets)
        parts += opened
        quotes += int(np.count_nonzero(is_quote))
        limit(parts, MOST_PARTS, "arrays and objects")


class Block(dict[str, Any]):
    """An object that is written one key to a line. A plain dict stays on one line."""


def format_json(document: Block) -> bytes:
    """Lists of objects go one to a line, so that a diff shows the records that changed."""
    # Half of a surrogate pair has no UTF-8, and Python's escape for it is also JSON's.
    return f"{_format(document, '')}\n".encode("utf-8", "backslashreplace")


def _format(value: Any, indent: str) -> str:
    inner = f"{indent}  "
    if isinstance(value, Block) and value:
        lines = [f"{inner}{_compact(key)}: {_format(each, inner)}" for key, each in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _format(each, inner) for each in value) + f"\n{indent}]"
    return _compact(value)
