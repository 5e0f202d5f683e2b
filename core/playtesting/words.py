"""How findings put numbers."""


def counted(count: int, one: str, many: str = "") -> str:
    """Words such as "1 race" or "30 races"."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def in_races(count: int, races: int) -> str:
    """Words such as "in 27 of 30 races"."""
    if count < races:
        return f"in {count:,} of {races:,} races"
    return {1: "in the one race", 2: "in both races"}.get(races, f"in all {races:,} races")


def seconds(time: float) -> str:
    """To a tenth, or finer where that would say too little, as on a model's lap."""
    return f"{time:.{1 if abs(time) >= 0.995 else 2}f} s"


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."
