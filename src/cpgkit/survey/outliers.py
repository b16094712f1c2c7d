"""Samples that stand apart from the others, each named in a sentence.

A value is outlying if it lies both far from the median in robust standard deviations (the Hampel rule) and far enough
to matter, since close replicates make any small difference look large. Where more than a quarter of the samples lie
that far, they are a group and not outliers.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from cpgkit.core import ledger
from cpgkit.core.arrays import Floats, Ints
from cpgkit.survey.similarity import Similarity

MIN_SAMPLES = 3
ROBUST_DEVIATIONS = 4
LEVEL_ODDS, LEVEL_DIFFERENCE = 1.65, 0.01
DEPTH_FOLD = 2.5
CONVERSION_FOLD, CONVERSION_DIFFERENCE = 2, 0.01
BACKGROUND_FOLD, BACKGROUND_DIFFERENCE = 3, 0.02  # without a control, where biology has a part
DISTANCE_FOLD = 2.5
#: A sample looks mislabelled if its squared distance to another group is under this share of that to its own.
MISLABELLED_SHARE = 0.6

_MAD_TO_SD = 1.4826
# Reads are not quite independent, so this much of the sampling noise may be left in a distance.
_NOISE_LEFT = 0.25


class Outlier(NamedTuple):
    sample: str
    kind: Literal["label", "copy", "conversion", "level", "depth", "sites", "pattern"]
    sentence: str  # opens with the sample's name, and ends with a full stop

    def warn(self) -> None:
        ledger.warn(self.sample, "it" + self.sentence.removeprefix(self.sample).removesuffix("."))


def find_outliers(
    similarity: Similarity,
    groups: Sequence[str] | None = None,
    non_conversion: Floats | None = None,
    context: str = "",
) -> list[Outlier]:
    """The gravest come first.

    With ``groups``, a label for each sample, levels and patterns are compared within each group. ``non_conversion``
    is that of a control sequence; without it, the sites that are unmethylated in the other samples stand in.
    """
    members = _members(similarity, groups)
    found = [*_mislabelled(similarity, members), *_copies(similarity), *_in_conversion(similarity, non_conversion)]
    explained = {outlier.sample for outlier in found}
    found += [outlier for outlier in level_outliers(similarity, groups, context) if outlier.sample not in explained]
    found += [*_in_depth(similarity), *_unmatched(similarity)]
    explained |= {outlier.sample for outlier in found}
    for group in members.values():
        found += [outlier for outlier in _in_pattern(similarity, group) if outlier.sample not in explained]
    return found


def level_outliers(similarity: Similarity, groups: Sequence[str] | None, context: str) -> Iterator[Outlier]:
    for group in _members(similarity, groups).values():
        yield from _in_level(similarity, group, context)


def _members(similarity: Similarity, groups: Sequence[str] | None) -> dict[str, Ints]:
    labels = np.array([""] * len(similarity.names) if groups is None else groups)
    return {str(label): np.flatnonzero(labels == label) for label in dict.fromkeys(labels)}


def _outlying(values: Floats, least_fold: float) -> Ints:
    """Which of the positive ``values`` are outlying on a log scale. NaN is passed over."""
    known = np.flatnonzero(values > 0)
    if len(known) < MIN_SAMPLES:
        return known[:0]
    logs = np.log(values[known])
    deviations = np.abs(logs - np.median(logs))
    far = known[deviations > max(np.log(least_fold), ROBUST_DEVIATIONS * _MAD_TO_SD * np.median(deviations))]
    return far if len(far) <= max(len(known) // 4, 1) else far[:0]


def _others(values: Floats, index: int | np.integer) -> float:
    return float(np.nanmedian(np.delete(values, index)))


def _in_level(similarity: Similarity, group: Ints, context: str) -> Iterator[Outlier]:
    levels = similarity.levels[group]
    bounded = np.clip(levels, 1e-4, 1 - 1e-4)
    for index in _outlying(bounded / (1 - bounded), LEVEL_ODDS):
        name, usual = similarity.names[group[index]], _others(levels, index)
        if abs(levels[index] - usual) >= LEVEL_DIFFERENCE:
            peers = "the others" if len(group) == len(similarity.names) else "the rest of its group"
            measure = f"{context} level".strip()
            sentence = f"{name} is an outlier in {measure}: {levels[index]:.1%}, against {usual:.1%} in {peers}."
            yield Outlier(name, "level", sentence)


def _in_depth(similarity: Similarity) -> Iterator[Outlier]:
    for index in _outlying(similarity.reads, DEPTH_FOLD):
        name, fold = similarity.names[index], similarity.reads[index] / _others(similarity.reads, index)
        amount = f"{fold:.1f} times the reads" if fold > 1 else f"{fold:.1%} of the reads"
        yield Outlier(name, "depth", f"{name} is an outlier in depth: it has {amount} of a typical sample.")


def _unmatched(similarity: Similarity) -> Iterator[Outlier]:
    known = ~np.isnan(similarity.distance) & ~np.eye(len(similarity.names), dtype=bool)
    for index in np.flatnonzero(~known.any(axis=1)) if len(known) > 1 else ():
        name = similarity.names[index]
        finding = "shares too few well-covered sites with any other sample to be compared"
        yield Outlier(name, "sites", f"{name} {finding}: check its depth and assembly.")


def _in_conversion(similarity: Similarity, non_conversion: Floats | None) -> Iterator[Outlier]:
    if non_conversion is None:
        rates, fold, difference = similarity.background, BACKGROUND_FOLD, BACKGROUND_DIFFERENCE
    else:
        rates, fold, difference = non_conversion, CONVERSION_FOLD, CONVERSION_DIFFERENCE
    for index in _outlying(np.maximum(rates, 1e-4), fold):
        name, usual = similarity.names[index], _others(rates, index)
        if rates[index] - usual >= difference:
            if non_conversion is None:
                finding = f"may be an outlier in conversion: it reads {rates[index]:.1%} at unmethylated sites"
            else:
                finding = f"is an outlier in conversion: {rates[index]:.1%} of its control is unconverted"
            yield Outlier(name, "conversion", f"{name} {finding}, against {usual:.1%} in the others.")


def _cautious_distances(similarity: Similarity) -> Floats:
    """Squared distances with a floor of noise, so that the ratio of two tiny ones is near 1."""
    chance = similarity.squared_difference * 10 / np.sqrt(np.maximum(similarity.shared, 1))
    floors = (_NOISE_LEFT * similarity.noise + chance)[~np.eye(len(chance), dtype=bool)]
    known = floors[~np.isnan(floors)]
    return similarity.distance + (np.median(known) if len(known) else 0)


def _median_to(distances: Floats, peers: Ints, tie: Literal["lower", "higher"], least: int = 1) -> float:
    known = distances[peers][~np.isnan(distances[peers])]
    return float(np.quantile(known, 0.5, method=tie)) if len(known) >= least else np.nan


def _remoteness(distances: Floats, group: Ints) -> Floats:
    """Each member's median distance to the others."""
    return np.array([_median_to(distances[sample], group[group != sample], "lower") for sample in group])


def _in_pattern(similarity: Similarity, group: Ints) -> Iterator[Outlier]:
    remoteness = _remoteness(_cautious_distances(similarity), group)
    for index in _outlying(remoteness, DISTANCE_FOLD):
        if (fold := remoteness[index] / _others(remoteness, index)) > 1:
            name = similarity.names[group[index]]
            peers = "the others" if len(group) == len(similarity.names) else "the rest of its group"
            finding = f"its sites differ from {peers} {np.sqrt(fold):.1f} times as much as is usual"
            yield Outlier(name, "pattern", f"{name} is an outlier in pattern: {finding}.")


def _mislabelled(similarity: Similarity, members: Mapping[str, Ints]) -> Iterator[Outlier]:
    """Ties between medians favour the given label, so that a close partner in a paired design is no evidence."""
    distances = _cautious_distances(similarity)
    remoteness = {label: _remoteness(distances, group) for label, group in members.items()}
    # A sample that is far from the other group too belongs to neither, and is left to the other checks.
    reach = {label: DISTANCE_FOLD * np.fmax.reduce(within) for label, within in remoteness.items()}
    for label, group in members.items():
        for sample, own in zip(group, remoteness[label], strict=True):
            to_others = {
                other: _median_to(distances[sample], peers, "higher", least=2)
                for other, peers in members.items()
                if other != label
            }
            closer = [other for other, far in to_others.items() if far < min(MISLABELLED_SHARE * own, reach[other])]
            if closer:
                name, nearest = similarity.names[sample], min(closer, key=to_others.__getitem__)
                sentence = f"{name} may be mislabelled: it is given as {label}, but is much closer to {nearest}."
                yield Outlier(name, "label", sentence)


def _copies(similarity: Similarity) -> Iterator[Outlier]:
    """Separate reads cannot agree much better than their sampling allows."""
    too_close = np.tril(similarity.squared_difference < 0.01 * similarity.noise, -1) & (similarity.noise > 1e-6)
    for index in np.flatnonzero(too_close.any(axis=1)):
        name, original = similarity.names[index], similarity.names[np.argmax(too_close[index])]
        yield Outlier(name, "copy", f"{name} seems to be a copy of {original}: their levels agree at every site.")
