"""False discovery rates from decoys: the calls that they make at a score, on average, over the calls that we make.

Scores are on the scale of -ln p, and are tallied in fine steps so that memory does not grow with the genome.
"""

from collections.abc import Collection

import numpy as np

from cpgkit.core.arrays import Floats, Ints

_STEP = 1 / 256
_SCORES = np.arange(0, 700, _STEP)  # the smallest p-value, 1e-300, scores 691
#: Beyond the decoys' best score, chance is taken to fall as this power of the score (a Pareto tail). A true p-value
#: falls exponentially, but real replicates hold rare loci that vary more than any fitted model allows.
_TAIL_INDEX = 6
#: Sites, regions and genes. Three lists are three chances of a false find where nothing changed.
_LISTS = 3
_LONG_LIST = 10  # calls


class ScoreTally:
    def __init__(self) -> None:
        self._counts = np.zeros(len(_SCORES), np.int64)

    def add(self, scores: Floats) -> "ScoreTally":
        np.add.at(self._counts, _steps(scores), 1)
        return self

    @property
    def reaching(self) -> Ints:
        """For each step, how many scores are at least that."""
        return np.cumsum(self._counts[::-1])[::-1]


def by_chance(tests: float) -> Floats:
    """For each step, how many of these tests reach it if their p-values are right and nothing changed."""
    return tests * np.exp(-_SCORES)


def by_decoys(decoys: ScoreTally, labellings: int, floor: float, tests: float) -> Floats:
    """The same, as the decoys show it. Their tally is whole from the score ``floor`` up."""
    reaching, lowest = decoys.reaching, int(np.ceil(floor / _STEP))
    expected = (reaching + 1) / labellings
    beyond = max(lowest, int(np.argmax(reaching == 0)))
    expected[beyond:] *= (_SCORES[beyond] / _SCORES[beyond:]) ** _TAIL_INDEX
    expected[:lowest] = np.geomspace(max(tests, expected[lowest]), expected[lowest], lowest, endpoint=False)
    return expected


class QValues:
    """Benjamini and Hochberg's step-up rule, with the false calls that are ``expected`` at each step."""

    def __init__(self, calls: ScoreTally, expected: Floats) -> None:
        reaching = calls.reaching
        self._table = np.minimum.accumulate(np.where(reaching > 0, expected / np.maximum(reaching, 1), 1)).clip(max=1)
        self.smallest = float(self._table[-1])
        self.smallest_of_long_list = float(self._table[reaching >= _LONG_LIST].min(initial=1))

    def raise_to(self, least: float) -> None:
        self._table = np.maximum(self._table, least)

    def __call__(self, scores: Floats) -> Floats:
        return self._table[_steps(scores)]


def gate(lists: Collection[QValues]) -> None:
    """Gatekeeping: nothing passes unless one list does so with Bonferroni's correction for the lists, or is long.

    Chance gives a call or two about as often as the rate allows, but hardly ever many.
    """
    least = min(min(_LISTS * q_values.smallest, q_values.smallest_of_long_list) for q_values in lists)
    for q_values in lists:
        q_values.raise_to(least)


def _steps(scores: Floats) -> Ints:
    return np.clip(scores / _STEP, 0, len(_SCORES) - 1).astype(np.intp)
