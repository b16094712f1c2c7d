"""A comparison, or a contrast of two conditions, in one sentence that a paper can quote."""

import math
from collections.abc import Mapping

from cpgkit.boundary.averaging import naive_estimate
from cpgkit.boundary.comparison import Comparison
from cpgkit.boundary.contrast import Contrast
from cpgkit.boundary.names import Names, boundary_words, p_text, plain, signed
from cpgkit.boundary.options import CompareOptions
from cpgkit.boundary.shape import Shape
from cpgkit.boundary.sides import SIDES
from cpgkit.boundary.steps import Allowance, Finding
from cpgkit.core.labels import capitalised

_METHOD_WORDS = {"compare": "COMPARE", "paired": "paired"}
# COMPARE is not quoted if its interval is this many times as wide as the paired one.
_TOO_WIDE = 4
# A paired p-value below this share of alpha overrules COMPARE, so that asking both adds few false positives.
_DECISIVE = 0.1
# The share of artefact is quoted only if its interval is no wider than this.
_WIDEST_SHARE = 0.4
_FAINT = 0.01
# Groups whose levels differ by less than this factor are not said to be scaled.
_SCALED = 1.1


def conclude(comparison: Comparison, names: Names) -> str:
    steps, options = comparison.steps, comparison.options
    sample = f" in {names.labels.sample}" if names.labels.sample else ""
    up, down = names.sides
    method, caveat = _choose(steps.findings, options)
    found = steps.findings[method]
    if math.isnan(found.p_value):
        return (
            f"Too few regions have values on both sides to compare {names.methylation} "
            f"between {up} and {down}{sample}; add regions or reads."
        )
    evidence = f"{_evidence(found, options)}; {_METHOD_WORDS[method]}, {steps.estimates[method].rows.sum():,} regions"
    turn = _turn(comparison.shape, options)
    if found.p_value < options.alpha:
        direction = "higher" if found.difference > 0 else "lower"
        finding = f"is {plain(abs(found.difference))} {direction} {_where(down)} than {_where(up)}{sample} ({evidence})"
        if not turn:
            finding += f", {_manner(comparison.shape, found, options)}"
    else:
        finding = f"shows no clear difference between {up} and {down}{sample} ({signed(found.difference)}, {evidence})"
    if turn:
        finding = f"{turn} at {boundary_words(names.labels)}, and over the whole flanks {finding}"
    estimate = steps.estimates[method]
    is_faint = found.p_value < options.alpha and max(estimate.upstream.value, estimate.downstream.value) < _FAINT
    faint = f"both levels are below {_FAINT}, where failed conversion alone may differ this much" if is_faint else ""
    return _sentence(f"{names.methylation} {finding}", faint, _naive_clause(comparison, method), caveat)


def conclude_contrast(contrast: Contrast, names: Names, groups: tuple[str, str]) -> str:
    options, findings = contrast.options, {method: each.finding for method, each in contrast.differences.items()}
    subject = "step in {} from {} to {}".format(names.methylation, *names.sides)
    method, caveat = _choose(findings, options)
    control, treatment, found = contrast.differences[method]
    if math.isnan(found.p_value):
        return f"Too few regions have values in every sample to compare the {subject}; add regions or reads."
    differs = found.p_value < options.alpha
    basis = f"{contrast.first.estimates[method].rows.sum():,} regions"
    if contrast.replicated:
        basis = "{} against {} individuals".format(*map(len, contrast.groups))
    finding = (
        f"the {subject} {'differs' if differs else 'does not clearly differ'} "
        f"between {groups[0]}, at {signed(control)}, and {groups[1]}, at {signed(treatment)} "
        f"(difference {signed(found.difference)}, {_evidence(found, options)}; {_METHOD_WORDS[method]}, {basis})"
    )
    naive = f"the naive steps differ by {signed(findings['naive'].difference)}"
    if not differs and findings["naive"].p_value < options.alpha:
        naive += f" ({p_text(findings['naive'].p_value)}), which does not survive correction for unevenly missing sites"
    return _sentence(
        finding,
        _scaling_clause(contrast, method) if differs else "",
        "" if math.isnan(findings["naive"].difference) else naive,
        caveat,
        "" if contrast.replicated else "without replicates, this holds for these two samples only",
    )


def artefact_share(comparison: Comparison) -> Finding:
    """The share of the naive step that COMPARE's lacks, on the same columns. Its error is by the delta method."""
    corrected, naive = comparison.steps.estimates["compare"], naive_estimate(*comparison.sides).step
    if not naive.value:
        return Finding()
    biases = tuple(-bias / naive.value for bias in corrected.allowance.biases)
    share = (naive - corrected.step) / naive
    return comparison.steps.clusters("compare").test(share, comparison.options.conf_level, Allowance(biases))


def _choose(findings: Mapping[str, Finding], options: CompareOptions) -> tuple[str, str]:
    """The method to quote, and what a reader should know of the other."""
    corrected, paired = findings["compare"], findings["paired"]
    if math.isnan(paired.p_value):  # no region shows how its two sides are related
        return "paired", ""
    advice = "" if options.pooled else ", so use --completion pooled"
    if not corrected.ci_high - corrected.ci_low <= max(_TOO_WIDE * (paired.ci_high - paired.ci_low), 0.1):
        return "paired", f"the values are too sparse for COMPARE{advice}"
    if not options.pooled and (max(corrected.ci_high, 0) < paired.ci_low or min(corrected.ci_low, 0) > paired.ci_high):
        return "paired", f"COMPARE's {signed(corrected.difference)} falls short of the step within regions{advice}"
    if corrected.p_value < options.alpha or paired.p_value >= options.alpha:
        return "compare", ""
    if paired.p_value < _DECISIVE * options.alpha:
        return "paired", f"COMPARE's {signed(corrected.difference)} is less certain ({p_text(corrected.p_value)})"
    return "compare", f"the paired regions hint at {signed(paired.difference)} ({p_text(paired.p_value)})"


def _turn(shape: Shape, options: CompareOptions) -> str:
    """Whether both flanks slope down toward the boundary, or both up."""
    before, after = shape.upstream_trend, shape.downstream_trend
    if before.p_value < options.alpha and after.p_value < options.alpha and before.difference * after.difference < 0:
        return "dips" if before.difference < 0 else "peaks"
    return ""


def _manner(shape: Shape, flanks: Finding, options: CompareOptions) -> str:
    """Whether a difference between the flanks arises at the boundary."""
    jump = shape.jump
    if jump.p_value < options.alpha and jump.difference * flanks.difference > 0:
        if shape.slopes(options) and not jump.ci_low <= flanks.difference <= jump.ci_high:
            return f"with a step of {signed(jump.difference)} at the boundary and a slope along the flanks"
        return "with a step at the boundary"
    if shape.slopes(options) and not jump.ci_low <= flanks.difference <= jump.ci_high:
        return "through a gradual change with no clear step at the boundary"
    return "but the data cannot tell a step at the boundary from a gradual change"


def _naive_clause(comparison: Comparison, method: str) -> str:
    options = comparison.options
    same_columns = naive_estimate(*comparison.sides)
    naive = comparison.steps.clusters("naive").test(same_columns.step, options.conf_level)
    if method != "compare" or math.isnan(naive.difference):
        naive = comparison.steps.findings["naive"]
    if math.isnan(naive.difference):
        return ""
    subject = f"the naive difference of {signed(naive.difference)}"
    if not naive.p_value < options.alpha:
        return f"{subject} is within chance"
    share = artefact_share(comparison) if method == "compare" else Finding()
    low, high = (min(max(end, 0), 1) for end in (share.ci_low, share.ci_high))
    if not (share.ci_high - share.ci_low <= 2 * _WIDEST_SHARE and high - low <= _WIDEST_SHARE):
        return f"the share of artefact in {subject} is too uncertain to quote"
    if high < 0.005:
        amount = "none"
    elif low > 0.995:
        amount = "all"
    elif low == 0:
        amount = f"at most {high:.0%}"
    elif high == 1:
        amount = f"at least {low:.0%}"
    else:
        amount = f"about {share.difference:.0%} ({low:.0%} to {high:.0%})"
    return f"{amount} of {subject} is an artefact of unevenly missing sites"


def _scaling_clause(contrast: Contrast, method: str) -> str:
    """A treatment that scales all levels also scales a true step."""
    control, treatment = (sum(sides) / 2 for sides in contrast.mean_levels(method))
    relative = contrast.relative[method].finding
    if max(control, treatment) <= _SCALED * min(control, treatment) or math.isnan(relative.p_value):
        return ""
    verdict = "can" if relative.p_value >= contrast.options.alpha else "cannot"
    return f"the change in the overall level, from {plain(control)} to {plain(treatment)}, {verdict} account for that"


def _evidence(found: Finding, options: CompareOptions) -> str:
    return (
        f"{100 * options.conf_level:g}% CI {signed(found.ci_low)} to {signed(found.ci_high)}, {p_text(found.p_value)}"
    )


def _where(side: str) -> str:
    return side if side in SIDES else f"in the {side}"


def _sentence(*clauses: str) -> str:
    return capitalised("; ".join(filter(None, clauses))) + "."
