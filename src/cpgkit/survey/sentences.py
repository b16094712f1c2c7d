"""What levels and profile found, in words."""

from collections.abc import Iterator, Mapping

import numpy as np

from cpgkit.core.labels import capitalised
from cpgkit.survey.contexts import context_label
from cpgkit.survey.outliers import MIN_SAMPLES
from cpgkit.survey.overview import Overview
from cpgkit.survey.profiles import ALL_REGIONS, Line, Profiles

_MOST_LISTED = 4


def levels_sentences(overview: Overview) -> Iterator[str]:
    names = overview.names
    for context in overview.contexts:
        levels = _listed(dict(zip(names, overview.levels(context), strict=True)))
        yield capitalised(f"{context_label(context)} methylation is {levels}.")
    if (rates := overview.non_conversion) is not None:
        yield f"Non-conversion is {_listed(dict(zip(names, rates, strict=True)), '.2%')}."
    if overview.similarity:
        pairs = overview.similarity.correlation[np.triu_indices(len(names), 1)]
        if len(known := pairs[~np.isnan(pairs)]):
            span = " to ".join(dict.fromkeys((f"{known.min():.2f}", f"{known.max():.2f}")))
            yield f"The samples' {context_label(overview.contexts[0])} sites correlate at r = {span}."
    yield from (outlier.sentence for outlier in overview.outliers)
    if len(names) >= MIN_SAMPLES and not overview.outliers:
        yield "No single sample stands apart from the others."


def profile_sentences(profiles: Profiles, noun: str) -> Iterator[str]:
    parts = profiles.layout.parts
    for context in profiles.contexts:
        for region_class in profiles.classes:
            lines = [line for line in profiles.lines if (line.context, line.region_class) == (context, region_class)]
            bodies = {line.name: _mean(line, [parts["body"]]) for line in lines}
            flanks = {
                line.name: _mean(line, [bins for part, bins in parts.items() if part != "body"]) for line in lines
            }
            where = noun if region_class == ALL_REGIONS else f"{noun} of class {profiles.class_label(region_class)}"
            sentence = f"{context_label(context)} methylation of {where} is {_listed(bodies)}"
            yield capitalised(f"{sentence}; of their flanks, {_listed(flanks)}." if len(parts) > 1 else f"{sentence}.")
    most = max(_mean_move(line, parts["body"]) for line in profiles.lines)
    yield f"The correction for missing sites moves a body's mean by up to {100 * most:.1f} percentage points."


def _mean(line: Line, parts: list[slice]) -> float:
    values = np.concatenate([np.empty(0), *(line.corrected.mean[bins] for bins in parts)])
    return np.nan if np.isnan(values).all() else float(np.nanmean(values))


def _mean_move(line: Line, bins: slice) -> float:
    moves = (line.corrected.mean - line.naive.mean)[bins]
    return 0 if np.isnan(moves).all() else abs(float(np.nanmean(moves)))


def _listed(values: Mapping[str, float], form: str = ".1%") -> str:
    """Each value with its sample or, of many, the lowest and the highest."""
    known = {name: value for name, value in values.items() if not np.isnan(value)}
    if not known:
        return "unknown"
    if len(known) > _MOST_LISTED:
        low, *_, high = sorted(known, key=known.__getitem__)
        return f"from {known[low]:{form}} in {low} to {known[high]:{form}} in {high}"
    *others, last = (f"{value:{form}} in {name}" for name, value in known.items())
    return f"{', '.join(others)} and {last}" if others else last
