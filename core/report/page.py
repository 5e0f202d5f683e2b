"""The page."""

from html import escape

from ..formats.kinds import REPORT_MARK
from ..playtesting.results import Playtest


def render_page(playtest: Playtest) -> str:
    items = "".join(f"<li>{escape(each.message)}</li>" for each in playtest.findings)
    head = f'<meta charset="utf-8"><meta name="generator" content="{REPORT_MARK}">'
    return f"<!DOCTYPE html><html>{head}<title>{escape(playtest.track)}</title><ol>{items}</ol>"
