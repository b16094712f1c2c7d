"""Samples and designs: which group each sample is in, and what else sets the samples apart."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cpgkit.core import ledger
from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.errors import DataError, UsageError, examples

#: A group of one of these names is the control, wherever it stands in a sheet.
CONTROL_NAMES = ("control", "controls", "ctrl", "untreated", "mock", "wt", "wild type", "wild-type", "wildtype")


@dataclass(frozen=True)
class Design:
    """A linear model of the samples. The first of the ``levels`` is the control."""

    names: tuple[str, ...]
    levels: tuple[str, ...]
    groups: Ints  # each sample's place in ``levels``
    covariates: Floats  # samples by independent columns, of which the first is all ones
    blocks: Ints  # each sample's pair or batch: the covariate with the most categories, or else all 0
    adjusted_for: tuple[str, ...] = ()

    @property
    def membership(self) -> Floats:
        """Samples by levels: 1 where the sample is in that group."""
        return np.eye(len(self.levels))[self.groups]

    @property
    def matrix(self) -> Floats:
        """The covariates, then a column for each group but the control."""
        return np.hstack([self.covariates, self.membership[:, 1:]])

    @property
    def sizes(self) -> list[int]:
        return np.bincount(self.groups).tolist()

    @property
    def residual_df(self) -> int:
        """The degrees of freedom that are left to tell how much replicates vary."""
        return len(self.names) - self.matrix.shape[1]


def two_groups(control: Sequence[str], treatment: Sequence[str], paired: bool = False) -> Design:
    """If ``paired``, the first control goes with the first treatment, and so on."""
    if not control or not treatment:
        raise UsageError("a group has no sample. Give both --control and --treatment.")
    if paired and len(control) != len(treatment):
        raise UsageError(
            f"the groups have {len(control)} and {len(treatment)} samples, so they cannot be paired. "
            "Give each control's partner in the same order, or leave out --paired."
        )
    names = (*control, *treatment)
    groups = np.repeat([0, 1], [len(control), len(treatment)])
    blocks = np.tile(np.arange(len(control)), 2) if paired else np.zeros(len(names), int)
    covariates = np.column_stack([np.ones(len(names)), np.eye(blocks.max() + 1)[blocks, 1:]])
    return Design(names, ("control", "treatment"), groups, covariates, blocks, ("pair",) if paired else ())


def factorial(
    names: Sequence[str],
    factor: Sequence[str],
    covariates: Mapping[str, Sequence[str]] | None = None,
    control: str | None = None,
) -> Design:
    """``factor`` names each sample's group, and ``covariates`` holds a sheet's other columns, as text."""
    levels = _control_first(list(dict.fromkeys(factor)), control)
    groups = np.array([levels.index(level) for level in factor])
    tested = np.eye(len(levels))[groups, 1:]
    columns: Floats = np.ones((len(names), 1))
    blocks = np.zeros(len(names), int)
    for name, values in (covariates or {}).items():
        categories = np.unique(values, return_inverse=True)[1]
        added = np.eye(categories.max() + 1)[categories, 1:]
        if _is_quantity(name, values, np.hstack([columns, tested, added])):
            numbers = np.array([float(value) for value in values])
            added = (numbers - numbers.mean())[:, None] / (numbers.std() or 1)
        elif categories.max() > blocks.max():
            blocks = categories
        columns = with_independent(columns, added)  # pairs within batches repeat the batches
        if np.linalg.matrix_rank(np.hstack([columns, tested])) < columns.shape[1] + tested.shape[1]:
            raise DataError(
                f"the design is confounded: the groups' effect cannot be told from that of {name!r}. "
                f"Add samples that share a value of {name!r} across groups, or leave it out of --adjust."
            )
    design = Design(tuple(names), tuple(levels), groups, columns, blocks, tuple(covariates or ()))
    if design.residual_df == 0 and len(names) > 2:
        raise DataError(
            f"the design leaves no replicates: its groups and covariates use up all {len(names)} samples. "
            "Test a column whose values repeat, or adjust for less."
        )
    return design


def with_independent(columns: Floats, added: Floats) -> Floats:
    """The columns, then each added one that is no combination of those before it."""
    for column in added.T:
        if np.linalg.matrix_rank(wider := np.column_stack([columns, column])) == wider.shape[1]:
            columns = wider
    return columns


def _control_first(levels: list[str], control: str | None) -> list[str]:
    if len(levels) < 2:
        raise DataError(f"all samples are in one group, {examples(levels)}. Give --test a column with two or more.")
    if control is None:
        control = next((level for level in levels if level.lower() in CONTROL_NAMES), levels[0])
        ledger.assumed(None, f"the control is the group {control!r}. --control-level chooses another")
    elif control not in levels:
        raise DataError(f"no sample is in the group {control!r}. Give --control-level one of {examples(levels, 8)}.")
    return [control, *(level for level in levels if level != control)]


def _is_quantity(name: str, values: Sequence[str], model_with_categories: Floats) -> bool:
    """Batches and pairs are often numbered. So whole numbers that mostly repeat are categories, if the model allows."""
    if len(set(values)) <= 2 or not all(map(_is_number, values)):
        return False
    repeated = sum(count for count in Counter(values).values() if count > 1)
    leaves_replicates = np.linalg.matrix_rank(model_with_categories) < len(values)
    if all(value.isdecimal() for value in values) and repeated > len(values) / 2 and leaves_replicates:
        ledger.assumed(None, f"{name!r} holds {len(set(values))} categories. For a quantity, write 1.0 for 1")
        return False
    ledger.assumed(None, f"{name!r} is a quantity with a linear effect. For categories, write b1 for 1")
    return True


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False
