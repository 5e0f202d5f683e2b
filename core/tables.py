"""Text for a terminal. A name in a level may hold line breaks, which must not break the layout."""

from collections.abc import Sequence


def one_line(text: str) -> str:
    return " ".join(text.split())


def table(rows: Sequence[Sequence[str]], aligns: str = "") -> str:
    """`aligns` has "<" or ">" for the first columns. The others are aligned to the right."""
    cells = [list(map(one_line, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sides = aligns.ljust(len(widths), ">")
    specs = [f"{side}{width}" for side, width in zip(sides, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, specs)).rstrip() for row in cells)


def gain_in_words(seconds: float | None) -> str:
    """Such as "gains 1.20 s" or "loses 0.30 s"."""
    if seconds is None:
        return "-"
    return f"{'loses' if seconds < 0.0 else 'gains'} {abs(seconds):.2f} s"
