"""Refusing a bank past the limit. A setter can neither raise nor report, so it logs the reason."""

import logging
import math

import bpy
from bpy.props import FloatProperty

from ...core.limits import STEEPEST_BANK
from ...core.precision import stored_number
from . import journal


class BankRecord(bpy.types.PropertyGroup):
    """The part of a node's settings that holds its bank."""

    stored_bank: float = FloatProperty(
        name="Stored Bank",
        description="The last bank that was accepted",
        unit="ROTATION",
        options=set(),
    )


def refuse(radians: float, place: str = "") -> str | None:
    """If that bank is too steep, log why, and return it."""
    if abs(degrees := stored_number(math.degrees(radians))) <= STEEPEST_BANK:
        return None
    message = f"A bank of {degrees:g}° is too steep; keep within {STEEPEST_BANK:g}° either way."
    logging.getLogger(__name__).warning("%s%s", place and f"{place}: ", message)
    return message


def get_bank(node: BankRecord) -> float:
    return node.stored_bank


def set_bank(node: BankRecord, radians: float) -> None:
    """An import keeps what its file says, for Problems to list, and a mirror may swap that."""
    as_given = journal.is_open() or abs(radians) == abs(node.stored_bank)
    if as_given or not refuse(radians, node.id_data.name):
        node.stored_bank = radians
