"""Write the declared fields into the JSON Schema: `uv run tools/make_schema.py`.

The rest of that file, such as the derived data, is written by hand.
"""

import json
from dataclasses import MISSING
from pathlib import Path
from typing import Any

from trackwright.fields import Field, fields_of
from trackwright.formats.migrations import VERSION
from trackwright.formats.records import KEYS
from trackwright.level import Level

SCHEMA = Path(__file__).resolve().parents[1] / "core" / "formats" / "level.schema.json"
_TYPES = {float: "number", int: "integer", bool: "boolean", str: "string"}


def refreshed(text: str) -> str:
    schema = json.loads(text)
    schema["properties"]["version"] = {"enum": list(range(1, VERSION + 1))}
    _describe_parts(Level, schema["$defs"])
    return _laid_out(schema, "") + "\n"


def _describe_parts(kind: Any, definitions: dict[str, Any]) -> None:
    for part in (each.type for each in fields_of(kind) if each.is_part):
        described = definitions[part.__name__.lower()]["properties"]
        described |= {KEYS.get(x.name, x.name): _entry(x) for x in fields_of(part) if x.is_plain}
        _describe_parts(part, definitions)


def _entry(field: Field) -> dict[str, Any]:
    entry: dict[str, Any] = (
        {"enum": [*field.words, None]} if field.words else {"type": [_TYPES[field.type], "null"]}
    )
    if field.default is MISSING:
        entry["type"] = _TYPES[field.type]
    elif field.default is not None:
        entry["default"] = field.default
    sentences = [field.about, *(f"{word}: {about}" for word, (_, about) in field.wording.items())]
    if field.type in (float, int) and field.allowed != "finite":
        sentences.append(field.allowed[0].upper() + field.allowed[1:])
    elif field.unit:
        sentences.append("In degrees" if field.unit == "°" else f"In {field.unit}")
    if field.since > 1:
        sentences.append(f"From version {field.since}")
    sentences += [f"The word {word} is from version {n}" for word, n in field.words_since.items()]
    return entry | {"description": ". ".join(sentences) + "."}


def _laid_out(value: Any, indent: str, spread: bool = True) -> str:
    """A line for each key of a record, and one for each definition that is no record."""
    if not spread:
        return json.dumps(value, ensure_ascii=False)
    inner, lines = indent + "  ", []
    for name, each in value.items():
        is_record = isinstance(each, dict) and each.get("type") == "object"
        is_table = name in {"$defs", "properties"} and value.get("type") == "object"
        lines.append(f'{inner}"{name}": {_laid_out(each, inner, is_record or is_table)}')
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


if __name__ == "__main__":
    SCHEMA.write_text(refreshed(SCHEMA.read_text("utf-8")), "utf-8", newline="\n")
