"""Which way a car goes at a fork."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping

from .. import inputs
from ..errors import TrackwrightError
from ..level import Track
from ..track.names import labelled

Levers = Mapping[int, Callable[[float], bool]]
"""By a fork's node id: whether its lever is open at a time in seconds.

A driver asks before it has to brake, and gives the time at which it expects to be at the fork.
"""


def draw(*key: int | str) -> float:
    """From 0 up to 1, and the same for the same key on every machine."""
    digest = hashlib.blake2b("/".join(map(str, key)).encode(), digest_size=6).digest()
    return int.from_bytes(digest, "big") / (1 << 48)


class Forks:
    """The state of a race's forks: the levers, and how often each car has come to each."""

    def __init__(self, track: Track, seed: int, levers: Levers) -> None:
        self._branches = {node.id: node.branch for node in track.nodes if node.branch}
        self._names = {node.id: node.name for node in track.nodes if node.name}
        self._seed = seed
        self._visits: Counter[tuple[int, int]] = Counter()
        self._levers: dict[int, Callable[[float], bool]] = {}
        if not isinstance(levers, Mapping):
            inputs.refuse(levers, "The levers", "a mapping from node ids to functions")
        for fork, lever in levers.items():
            self.connect(fork, lever)

    def connect(self, fork: int, lever: Callable[[float], bool]) -> None:
        fork = inputs.whole(fork, "A lever's node id")
        node = labelled(fork, self._names.get(fork, ""))
        if fork not in self._branches or self._branches[fork].mode != "lever":
            raise TrackwrightError(f"Node {node} is not a fork with a lever.")
        if not callable(lever):
            raise TrackwrightError(f"The lever of node {node} must be a function of the time.")
        self._levers[fork] = lever

    def choose(self, car: int, fork: int, arrival: float, deficit: float | None) -> bool:
        """Whether the car takes the branch. `deficit` is the player's lead over it, if any."""
        branch = self._branches[fork]
        visit = self._visits[car, fork]
        self._visits[car, fork] += 1
        if branch.mode == "chance":
            return draw(self._seed, "fork", car, fork, visit) < branch.probability
        if branch.mode == "lead":
            return deficit is not None and deficit >= branch.lead
        return bool(self._levers[fork](arrival)) if fork in self._levers else branch.open

    def withdraw(self, car: int, fork: int) -> None:
        """Forget the last choice, of a car that was pushed off its way before it got there."""
        self._visits[car, fork] -= 1
