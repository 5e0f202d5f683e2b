"""Numbers as the page writes them."""

import math


def signed(value: float, digits: int, unit: str = "") -> str:
    """With a true minus, and with no sign on what rounds to zero."""
    rounded = round(value, digits)
    sign = "+" if rounded > 0.0 else "\N{MINUS SIGN}" if rounded < 0.0 else ""
    return f"{sign}{abs(rounded):.{digits}f}{unit}"


def seconds(value: float) -> str:
    return f"{value:.{2 if value < 10.0 else 1}f}\xa0s"


def metres(value: float) -> str:
    return f"{value / 1000.0:.3g}\xa0km" if value >= 999.5 else f"{value:.3g}\xa0m"


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20 and so on, or of their tenths, that is as large."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= least)
