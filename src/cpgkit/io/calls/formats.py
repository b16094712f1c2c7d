"""Each text format of calls: how it is recognised, and where it keeps a site's place, counts and context."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from cpgkit.core.arrays import Floats
from cpgkit.core.errors import DataError
from cpgkit.io.calls import words
from cpgkit.io.calls.head import Head
from cpgkit.io.calls.rules import (
    END,
    LEVEL,
    METHYLATED,
    ONE_BASED,
    ROUNDING,
    START,
    TOTAL,
    UNMETHYLATED,
    Rules,
    adds_up,
    columns,
    level_agrees,
    reads_at,
    spans,
    whole_reads,
)

_INTERVAL = "any whole whole"
_WORD = pl.col("word")
#: What a row that covers both strands is, by its number of bases.
_MERGED_CONTEXTS = {2: "CG", 3: "CHG"}
_LONGEST_RUN = 100  # of neighbouring sites with one level, as in CGCGCG


class Format(NamedTuple):
    recognises: Callable[[Head], bool]
    rules: Callable[[Head], Rules]


def _shaped(shape: str) -> Callable[[Head], bool]:
    return lambda head: head.fits(shape)


def _headed(labels: str) -> Callable[[Head], bool]:
    return lambda head: set(labels.split()) <= set(head.labels)


def _as_fraction(head: Head, place: int) -> pl.Expr:
    """Beside a depth, a wrong guess at the unit gives more methylated reads than reads, and so cannot pass."""
    is_percent = head.level_unit == "percent" or bool((head.numbers(place) > ROUNDING).any())
    return LEVEL / 100 if is_percent else LEVEL


def _first_value(head: Head) -> int:
    """``biscuit vcf2bed -e`` puts four columns of context ahead of the values."""
    return 7 if head.fits("base bases bases bases", 3) else 3


def _is_six_columns(head: Head) -> bool:
    return head.fits(_INTERVAL) and head.fits("number whole whole", _first_value(head))


def _six_columns(head: Head, position: pl.Expr, span: int) -> Rules:
    first = _first_value(head)
    places = columns(chrom=0, start=1, end=2, level=first, methylated=first + 1, unmethylated=first + 2)
    return Rules(places, position, METHYLATED, METHYLATED + UNMETHYLATED, (spans(span), level_agrees()))


def _is_bismark_coverage(head: Head) -> bool:
    return _is_six_columns(head) and head.usual_span() == 0


def _bismark_coverage(head: Head) -> Rules:
    return _six_columns(head, START - 1, 0)


def _bismark_merged(head: Head) -> Rules:
    return replace(_six_columns(head, START - 1, 1), merged=True, context="CG")


def _methyldackel(head: Head) -> Rules:
    span = min(max(head.usual_span(), 1), 3)
    return replace(
        _six_columns(head, START, span),
        merged=span > 1,
        context=words.read_track(head.track).context or _MERGED_CONTEXTS.get(span),
        may_be_merged=span == 1 and not head.track and _first_value(head) == 3,
    )


def _is_biscuit(head: Head) -> bool:
    return head.fits(_INTERVAL) and head.fits("number whole", _first_value(head)) and not _is_six_columns(head)


def _biscuit(head: Head) -> Rules:
    first, span = _first_value(head), min(max(head.usual_span(), 1), 2)
    for following in (first + 2, first + 3):  # merged rows have a third cell for each sample
        if head.fits("number whole", following) and not (head.numbers(following) > 1).any():
            raise DataError("the rows seem to hold several samples' levels and depths. Give a file for each sample.")
    places, level = columns(chrom=0, start=1, end=2, level=first, total=first + 1), _as_fraction(head, first)
    checks = (spans(span), whole_reads(level))
    return Rules(places, START, reads_at(level), TOTAL, checks, merged=span > 1, context=_MERGED_CONTEXTS.get(span))


def _pacbio(head: Head) -> Rules:
    places = columns(chrom=0, start=1, word=4, total=5, methylated=6, unmethylated=7)
    unwanted = {"of single haplotypes": _WORD != "Total"} if "Total" in head.texts(4) else {}
    checks = (adds_up("methylated", "unmethylated"),)
    return Rules(places, START, METHYLATED, TOTAL, checks, merged=True, context="CG", unwanted=unwanted)


def _bedmethyl(head: Head) -> Rules:
    names, depths = head.texts(3), head.numbers(9)
    is_modbam2bed = all(name.endswith(("mC", "mA", "fC", "caC")) for name in names)
    places = columns(chrom=0, start=1, end=2, strand=5, total=9, level=10)
    if is_modbam2bed and head.fits("whole whole whole", 11) and head.width < 18:
        # Its coverage includes reads without a call. Later versions count other modifications in column 16.
        places |= columns(unmethylated=11, methylated=12)
        total = METHYLATED + UNMETHYLATED
        if head.fits("whole", 15):
            places, total = places | columns(other=15), total + pl.col("other")
        rules = Rules(places, START, METHYLATED, total, (level_agrees(),))
    elif head.fits("whole " * 7, 11):  # modkit
        places |= columns(methylated=11, unmethylated=12, other=13)
        rules = Rules(
            places, START, METHYLATED, TOTAL, (adds_up("methylated", "unmethylated", "other"), level_agrees())
        )
    elif is_modbam2bed and (head.numbers(4) != np.minimum(depths, 1000)).any():
        # Its score is the share of the reads that have a call, in thousandths.
        called = reads_at(pl.col("score") / 1000)
        rules = Rules(places | columns(score=4), START, reads_at(LEVEL / 100, called), called)
    else:
        _require_percentages(head.numbers(10), depths)
        rules = Rules(places, START, reads_at(LEVEL / 100), TOTAL)

    places = dict(rules.columns)
    if "methylated" in places or any(map(words.modification_of, names)):
        places |= columns(modification=3)
    if any(map(words.context_of_motif, names)):
        places, rules = places | columns(context=3), replace(rules, context_of=words.context_of_motif)
    adjoin = (np.diff(np.sort(head.numbers(1))) == 1).any()
    merged = set(head.texts(5)) == {"."} and not adjoin
    wide = (~(END - START).is_between(0, 3), "the row spans more than one site. Give calls for each cytosine.")
    return replace(rules, columns=places, merged=merged, invariants=(wide, *rules.invariants))


def _require_percentages(values: Floats, depths: Floats) -> None:
    """ENCODE's may be estimates, so that not every row need be a whole number of reads."""
    values, depths = values[values > 0], depths[values > 0]
    reads = values * depths / 100
    misfits = np.abs(reads - reads.round()) > depths * ROUNDING / 100
    if 2 * misfits.sum() > len(values) and (values <= np.maximum(depths, 1)).all():
        raise DataError(
            "this looks like bedMethyl, but column 11 seems to hold counts or fractions, not percentages. "
            "Name the columns in a header: chrom, start, end, strand, total, and methylated or level."
        )


def _cgmap(head: Head) -> Rules:
    places = columns(chrom=0, strand=1, position=2, context=3, level=5, methylated=6, total=7)
    return Rules(places, ONE_BASED, METHYLATED, TOTAL, (level_agrees(),))


def _atcgmap(head: Head) -> Rules:
    """It counts the reads' A, T, C, G and N on the forward strand, and then on the reverse one."""
    places = columns(chrom=0, strand=1, position=2, context=3, forward_t=6, forward_c=7, reverse_a=10, reverse_g=13)

    def reads(at_c: str, at_g: str) -> pl.Expr:
        base = pl.col("strand").str.to_uppercase()
        return pl.when(base == "C").then(at_c).when(base == "G").then(at_g).otherwise(0)

    methylated = reads("forward_c", "reverse_g")
    total = methylated + reads("forward_t", "reverse_a")
    return Rules(places | columns(level=15), ONE_BASED, methylated, total, (level_agrees(),))


def _is_bsmap(head: Head) -> bool:
    shape = "any whole sign bases number number whole whole any any number number"
    return _headed("c_count ct_count")(head) or _headed("total_c methy_c")(head) or head.fits(shape)


def _bsmap(head: Head) -> Rules:
    """Its ratio is over the reads that are left once those that show a C to T variant are discounted."""
    methylated, effective = (
        head.place("c_count", "methy_c") or 6,
        head.place("eff_ct_count", "total_c", "ct_count") or 5,
    )
    places = columns(chrom=0, position=1, strand=2, context=3, methylated=methylated, effective=effective)
    reads = pl.col("effective").fill_null(pl.col("all_reads"))
    places |= columns(all_reads=head.place("ct_count", "total_c") or 7)
    total = reads.round().cast(pl.Int64, strict=False)
    checks = ((pl.col("all_reads") < METHYLATED, "there are more methylated reads than reads. Mend the row."),)
    return Rules(places, ONE_BASED, METHYLATED.clip(upper_bound=total), total, checks, words.context_around)


def _holds_methylkit_counts(head: Head) -> bool:
    return head.fits(f"{_INTERVAL} strand whole whole whole") and head.usual_span() == 0


def _is_methylkit(head: Head) -> bool:
    if head.place("coverage2") is not None:
        raise DataError("this seems to be methylKit's table of several samples. Give a file for each sample.")
    return _headed("freqc")(head) or head.fits("any any whole strand whole number number")


def _methylkit(head: Head) -> Rules:
    """The files that it reads hold percentages, and the tables that it saves hold counts."""
    if _holds_methylkit_counts(head) and not _headed("freqc")(head):
        places = columns(chrom=0, start=1, end=2, strand=3, total=4, methylated=5, unmethylated=6)
        # It counts reads with other bases, up to a tenth, in the coverage.
        wrong = ~(METHYLATED + UNMETHYLATED).is_between(0.9 * TOTAL - 1, TOTAL + 1)
        cause = "the counts do not add up to the coverage. Mend the row."
        return Rules(places, START - 1, METHYLATED, TOTAL, (spans(0), (wrong, cause)))
    usual = {"chr": 1, "base": 2, "strand": 3, "coverage": 4, "freqc": 5, "freqt": 6}
    chrom, base, strand, total, freq_c, freq_t = (
        head.labels.index(label) if label in head.labels else place for label, place in usual.items()
    )
    places = columns(chrom=chrom, position=base, strand=strand, total=total, level=freq_c, other_level=freq_t)
    wrong = ~(LEVEL + pl.col("other_level")).is_between(89, 100 * ROUNDING) & (TOTAL > 0)
    checks = ((wrong, "the percentages of C and T do not add up to 100. Mend the row."),)
    return Rules(places, ONE_BASED, reads_at(LEVEL / 100), TOTAL, checks)


def _nanopolish(head: Head) -> Rules:
    """A row is a group of CpGs that were called together, and its counts are multiplied by their number."""
    places = columns(chrom=0, start=1, sites=3, total=4, methylated=5, level=6, word=7)
    sites = pl.col("sites")
    cause = "the group's sequence does not have this number of CpGs. Give calls of CpG methylation."
    checks = ((sites != 1) & (_WORD.str.count_matches("CG") != sites), cause), level_agrees()

    def each_cpg(rows: pl.DataFrame) -> pl.DataFrame:
        found = _WORD.str.find_many(["CG"]).list.eval(pl.element() - pl.element().first())
        return _spread(rows, pl.when(sites > 1).then(found).otherwise([0]))

    return Rules(places, START, METHYLATED // sites, TOTAL // sites, checks, merged=True, context="CG", split=each_cpg)


def _is_dnmtools(head: Head) -> bool:
    contexts = {text.removesuffix("x") for text in head.texts(3)}
    named = contexts <= {"CpG", "CHH", "CXG", "CCG", "N"} and contexts != {"CCG"}
    if not (named and head.fits("any whole sign bases number whole")):
        return False
    levels = head.numbers(4)
    # With levels of 0 and 1 alone, only a seventh column or a header would show that they are counts.
    return not (levels > 1).any() and ((head.width == 6 and not head.labels) or bool((levels % 1 > 0).any()))


def _dnmtools(head: Head) -> Rules:
    places = columns(chrom=0, start=1, strand=2, context=3, level=4, total=5)
    return Rules(places, START, reads_at(LEVEL), TOTAL, (whole_reads(LEVEL),))


def _named_places(head: Head) -> dict[str, int]:
    return {role: place for role, labels in words.LABELS.items() if (place := head.place(*labels)) is not None}


def _is_table(head: Head) -> bool:
    named = _named_places(head).keys()
    has_values = len(named & {"methylated", "unmethylated", "total"}) > 1 or "level" in named
    # A bedGraph with a header is left to its own entry, which knows its runs of sites.
    is_bedgraph = head.width == 4 and "end" in named and head.usual_span() > 0
    return "chrom" in named and bool(named & {"position", "start"}) and has_values and not is_bedgraph


def _table(head: Head, **places: int) -> Rules:
    places = _named_places(head) | places
    if "chrom" not in places or not places.keys() & {"position", "start"}:
        raise DataError("the header does not name the columns chrom and pos. Name them, or check --format.")
    rules = _named_values(head, places)
    if (merged := head.place("merged")) is not None:
        rules = replace(rules, merged={text.lower() for text in head.texts(merged)} <= {"true", "1"})
    if "context" in places:
        rules = replace(rules, context_of=words.context_from_cytosine(head.texts(places["context"])))
    if "position" in places:
        return rules
    if "end" not in places:
        return replace(rules, position=START - 1 if head.place("start") is not None else START)
    span = min(head.usual_span(places["start"], places["end"]), 2)
    one_based = span == 0 or head.place("seqnames") is not None  # Bioconductor's ranges include their end
    merged_span = span + 1 if one_based else span
    return replace(
        rules,
        position=START - 1 if one_based else START,
        merged=rules.merged or merged_span > 1,
        invariants=(spans(span), *rules.invariants),
    )


def _named_values(head: Head, places: dict[str, int]) -> Rules:
    counts, wanted = places.keys() & {"methylated", "unmethylated", "total"}, columns(**places)
    if len(counts) > 1:
        methylated = METHYLATED if "methylated" in counts else TOTAL - UNMETHYLATED
        total = TOTAL if "total" in counts else METHYLATED + UNMETHYLATED
        checks = [level_agrees()] if "level" in places else []
        if len(counts) == 3:
            checks.append(adds_up("methylated", "unmethylated"))
        return Rules(wanted, ONE_BASED, methylated, total, tuple(checks))
    if "level" not in places:
        raise DataError("the header does not name the columns methylated and total. Name them, or check --format.")
    unit = {"percent": "percent", "fraction": "fraction", "beta": "fraction"}.get(head.labels[places["level"]])
    if "total" not in places:
        return Rules(wanted, ONE_BASED, LEVEL, None, level_unit=unit)
    level = _as_fraction(replace(head, level_unit=unit or head.level_unit), places["level"])
    return Rules(wanted, ONE_BASED, reads_at(level), TOTAL, (whole_reads(level),))


def _dss(head: Head) -> Rules:
    head = head.labelled("chr pos n x")
    return _table(head, total=head.labels.index("n"), methylated=head.labels.index("x"))


def _methylit(head: Head) -> Rules:
    return _table(head if _is_table(head) else head.labelled("seqnames start strand mc uc"))


def _is_cytosine_report(head: Head) -> bool:
    if not head.fits("any whole sign whole whole bases"):
        return False
    methylated, unmethylated = head.numbers(3), head.numbers(4)
    # Many sites at exactly a half, and none above it, are not what a methylome looks like.
    halves = (methylated == unmethylated) & (methylated > 3)
    if not head.labels and halves.sum() > 9 and (methylated <= unmethylated).all() and len(set(methylated[halves])) > 2:
        raise DataError(
            "this looks like a cytosine report, but column 5 seems to hold all reads, not the unmethylated ones. "
            "Name the columns in a header: chrom, pos, strand, methylated, total, context."
        )
    return True


def _cytosine_report(head: Head) -> Rules:
    places = columns(chrom=0, position=1, strand=2, methylated=3, unmethylated=4, context=5)
    return Rules(places, ONE_BASED, METHYLATED, METHYLATED + UNMETHYLATED)


def _allc(head: Head) -> Rules:
    places = columns(chrom=0, position=1, strand=2, context=3, methylated=4, total=5)
    return Rules(places, ONE_BASED, METHYLATED, TOTAL, context_of=words.context_from_cytosine(head.texts(3)))


def _is_bedgraph(head: Head) -> bool:
    return head.fits(f"{_INTERVAL} number") and (head.width == 4 or head.fits("text", 4))


def _bedgraph(head: Head) -> Rules:
    return level_rules(head.numbers(2) - head.numbers(1), words.read_track(head.track))


def level_rules(widths: Floats, track: words.Track) -> Rules:
    """For a track whose first rows have these widths. A row may be a run of neighbouring sites with one level."""
    if track.holds:
        raise DataError(f"the track line says that these are {track.holds}, not levels. Give the file of levels.")
    wide = "the row spans more than one site, or none. Give a level for each cytosine, not for windows or regions."
    widths = widths[widths > 0]
    if (widths > 3).sum() > len(widths) / 4:
        return Rules(columns(chrom=0, start=1, end=2, level=3), START, LEVEL, None, ((END - START != 1, wide),))
    # Runs of two are common where both strands are listed, so a few odd rows are enough to show that they are.
    step = next((bases for bases in _MERGED_CONTEXTS if len(widths) and not (widths % bases).any()), 1)
    checks = [(~(END - START).is_between(1, _LONGEST_RUN), wide)]
    if step > 1:
        checks.append(((END - START) % step != 0, spans(step)[1]))

    def each_site(rows: pl.DataFrame) -> pl.DataFrame:
        has_runs = (rows["end"] - rows["start"] > step).any()
        return _spread(rows, pl.int_ranges(0, END - START, step)) if has_runs else rows

    return Rules(
        columns(chrom=0, start=1, end=2, level=3),
        START,
        LEVEL,
        None,
        tuple(checks),
        context=track.context or _MERGED_CONTEXTS.get(step),
        level_unit=track.level_unit,
        merged=step > 1,
        split=each_site,
    )


def _spread(rows: pl.DataFrame, offsets: pl.Expr) -> pl.DataFrame:
    spread = rows.with_columns(offset=offsets).explode("offset", empty_as_null=False)
    return spread.with_columns(site=pl.col("site") + pl.col("offset"))


#: The first that fits is taken. So those that have invariants, or their own header, come first.
TEXT_FORMATS = {
    "nanopolish": Format(_headed("called_sites_methylated group_sequence"), _nanopolish),
    "pacbio": Format(_shaped(f"{_INTERVAL} number haplotype whole whole whole"), _pacbio),
    "bedmethyl": Format(_shaped(f"{_INTERVAL} any any sign any any any whole number"), _bedmethyl),
    "atcgmap": Format(_shaped(f"any base whole bases any {'whole ' * 10} number"), _atcgmap),
    "cgmap": Format(_shaped("any base whole bases any number whole whole"), _cgmap),
    "bsmap": Format(_is_bsmap, _bsmap),
    "methylkit": Format(_is_methylkit, _methylkit),
    "dss": Format(_headed("chr pos n x"), _dss),
    "bismark-coverage": Format(_is_bismark_coverage, _bismark_coverage),
    "methyldackel": Format(_is_six_columns, _methyldackel),
    "bismark-merged": Format(lambda _: False, _bismark_merged),  # see ``Rules.may_be_merged``
    "methylit": Format(_headed("seqnames start mc uc"), _methylit),
    "table": Format(_is_table, _table),
    "biscuit": Format(_is_biscuit, _biscuit),
    "dnmtools": Format(_is_dnmtools, _dnmtools),
    "cytosine-report": Format(_is_cytosine_report, _cytosine_report),
    "allc": Format(_shaped("any whole sign bases whole whole"), _allc),
    "bedgraph": Format(_is_bedgraph, _bedgraph),
}
