"""A comparison in words."""

from cpgkit.differential.comparison import Differences
from cpgkit.differential.linear import largest_change
from cpgkit.differential.options import DiffOptions
from cpgkit.methylome.design import Design
from cpgkit.survey.outliers import Outlier, find_outliers
from cpgkit.survey.similarity import Similarity

NO_REPLICATES = (
    "with one sample a side the test is against sampling noise alone: it shows that the samples differ, not that the "
    "treatment acted. Replicates would show that"
)


def group_names(design: Design) -> tuple[str, ...]:
    """Lone samples go by their own names."""
    if design.residual_df:
        return design.levels
    return tuple(design.names[sample] for sample in design.groups.argsort())


def finding(comparison: Differences, design: Design, options: DiffOptions, context: str, features: str) -> str:
    """One sentence to quote, then the mean levels. A shift of the whole genome comes first: it explains the rest."""
    groups, shift = group_names(design), comparison.shift
    counts = [_counted(len(comparison.regions.q_values), "region")]
    counts.append(_counted(sum(int((part.q_values <= options.fdr).sum()) for part in comparison.sites), "site"))
    if comparison.genes:
        counts.append(_counted(int((comparison.genes.q_values <= options.fdr).sum()), features))
    by = f" by {options.min_difference:g} or more" if options.min_difference else ""
    between = f"between {groups[1]} and {groups[0]}" if len(groups) == 2 else f"among {_listed(groups)}"
    adjusted = f", adjusted for {_listed(design.adjusted_for)}" if design.adjusted_for else ""
    sizes = f"{design.sizes[1]} against {design.sizes[0]}" if len(groups) == 2 else len(design.names)
    samples = f"{sizes} samples{adjusted}" if design.residual_df else "no replicates"
    basis = f"{comparison.landscape.sites:,} {context} sites tested; {samples}"
    local = f"{_listed(counts)} differ{by} {between} at a false discovery rate of {100 * options.fdr:g}% ({basis})."

    levels = _listed(
        [f"{level:.1%} in {group}" for level, group in zip(comparison.landscape.levels, groups, strict=True)]
    )
    p_value = f" (p = {shift.p_value:.2g})" if design.residual_df else ""
    if shift.of_whole_genome:
        change = largest_change(comparison.landscape.levels[:, None])[1][0]
        moved = f"The whole genome {'gained' if change > 0 else 'lost'} methylation: the mean {context} level is"
        sentences = [f"{moved} {levels}{p_value}.", f"As part of that shift, {local}"]
    else:
        sentences = [local, f"The mean {context} level is {levels}{p_value}."]
    if not design.residual_df:
        sentences.append(f"W{NO_REPLICATES[1:]}.")
    return "\n".join(sentences)


def suspect_samples(comparison: Differences, design: Design, similarity: Similarity, context: str) -> list[Outlier]:
    """Those that stand apart over the whole genome, and those whose labels the differing regions speak against."""
    outliers = find_outliers(similarity, [design.levels[group] for group in design.groups], context=context)
    if any(outlier.kind == "label" for outlier in outliers):
        return outliers
    for name, given, likelier in zip(design.names, design.groups, comparison.likelier_groups, strict=True):
        if given != likelier:
            evidence = (
                f"it is given as {design.levels[given]}, but far more differs with it in {design.levels[likelier]}"
            )
            outliers.append(Outlier(name, "label", f"{name} may be mislabelled: {evidence}."))
    return outliers


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def _listed(items: list[str] | tuple[str, ...]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
