"""Which column of an annotation's table holds what: by its header, or else by the shape of its rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cpgkit.core import ledger
from cpgkit.core.errors import DataError
from cpgkit.io.annotation.model import STRANDS
from cpgkit.io.text.layout import NO_ROWS
from cpgkit.io.text.reader import TableReader

#: Each role's headers, the likeliest first, in lower case and without punctuation.
_HEADERS = {
    "chrom": "chrom chr chromosome seqnames seqname seqid genoname chromosomename chromosomescaffoldname scaffold",
    "start": "start chromstart txstart genostart",
    "end": "end chromend txend genoend stop",
    "strand": "strand",
    "name": "name repname",
    "id": "id",
    "gene": "gene geneid name2 genename",
    "thick_start": "thickstart cdsstart",
    "thick_end": "thickend cdsend",
    "block_sizes": "blocksizes",
    "block_starts": "blockstarts chromstarts",
    "exon_starts": "exonstarts",
    "exon_ends": "exonends",
    "cds_start_stat": "cdsstartstat",
    "cds_end_stat": "cdsendstat",
    "width": "width",
    # A GFF file, with its attributes in one column or in many.
    "type": "type feature",
    "phase": "phase frame",
    "attributes": "attributes attribute",
    "parent": "parent",
    "transcript_id": "transcriptid",
    "partial": "partial",
    "partial_5": "partial5",
    "partial_3": "partial3",
    "circular": "circular iscircular",
}
_BED12 = {"name": 3, "thick_start": 6, "thick_end": 7, "block_sizes": 10, "block_starts": 11}
_GFF = {"chrom": 0, "type": 2, "start": 3, "end": 4, "strand": 6, "phase": 7, "attributes": 8}
_RMSK = {"chrom": 5, "start": 6, "end": 7, "strand": 9, "name": 10}
_GENE_PRED = ("name", "chrom", "strand", "start", "end", "thick_start", "thick_end", "", "exon_starts", "exon_ends")
_GENE_PRED_EXTENSION = ("", "gene", "cds_start_stat", "cds_end_stat")
_WIDEST_SITE = 3  # a CHG with its partner
_WHOLE = re.compile(r"\d+(\.0+)?|\d(\.\d+)?e\+\d+")  # R writes 100000 as 1e+05
_LIST = re.compile(r"\d+(,\d+)*,?")


class Columns(NamedTuple):
    places: dict[str, int]  # of each role that the table has
    first_base: int  # 0, as in BED, or 1

    @property
    def is_gff(self) -> bool:
        links = {"attributes", "parent", "transcript_id"} & self.places.keys()
        return "type" in self.places and bool(links)


def find_columns(table: TableReader, class_column: str | None) -> Columns:
    if not table.layout.sample:
        raise DataError(NO_ROWS, table.name)
    shapes = _Shapes(table)
    places = _by_header(table)
    first_base = _first_base(table, places) if places else 0
    places = places or shapes.known_layout()
    if "attributes" in places:
        return Columns(places, 1)
    if class_column is not None:
        places["class"] = table.place(class_column)
    elif (place := table.find("class")) is not None:
        places["class"] = place
    if not Columns(places, first_base).is_gff:
        places = shapes.rest_of_bed(places) | places
    return Columns(places, first_base)


def holds_sites(table: TableReader, columns: Columns) -> bool:
    """Whether the first intervals are as short as those of methylation calls."""
    edges = [(row[columns.places["start"]], row[columns.places["end"]]) for row in table.layout.sample]
    lengths = [float(end) - float(start) for start, end in edges if _WHOLE.fullmatch(start) and _WHOLE.fullmatch(end)]
    return max(lengths, default=0) <= _WIDEST_SITE


def _by_header(table: TableReader) -> dict[str, int]:
    # R reads the header "#chrom" as "X.chrom".
    names = [re.sub(r"^x\.|[\W_]", "", name.lower()) for name in table.layout.header or []]
    places = {}
    for role, headers in _HEADERS.items():
        if found := [header for header in headers.split() if header in names]:
            places[role] = names.index(found[0])
    return places if {"chrom", "start", "end"} <= places.keys() else {}


def _first_base(table: TableReader, places: dict[str, int]) -> int:
    """Bioconductor's ranges, and BioMart's, count from 1. Their headers tell them, and so does their width."""
    one_based = re.search("seqnames|chromosome.*name", table.labels[places["chrom"]].lower()) is not None
    if "width" in places:
        start, end, width = (table.layout.sample[0][places[role]] for role in ("start", "end", "width"))
        if all(map(_WHOLE.fullmatch, (start, end, width))):
            one_based = float(width) == float(end) - float(start) + 1
    if one_based:
        ledger.assumed(table.name, "the starts are 1-based")
    return int(one_based)


class _Shapes:
    """What the first rows' cells look like."""

    def __init__(self, table: TableReader) -> None:
        self._table = table
        self._width = table.layout.width
        self._numeric = set(table.numeric_columns())

    def known_layout(self) -> dict[str, int]:
        for lead in (0, 1):  # refFlat puts the gene first, and UCSC's downloads a number, "bin"
            if self._is_strand(lead + 2) and self._are_numbers(*range(lead + 3, lead + 8)) and self._is_list(lead + 9):
                return self._gene_pred(lead)
        if self._width >= 9 and self._are_numbers(3, 4) and not self._are_numbers(2):
            return dict(_GFF)
        if self._is_strand(9) and self._are_numbers(0, 1, 2, 3, 4, 6, 7):
            return dict(_RMSK)
        if self._are_numbers(0, 2, 3) and (not self._are_numbers(1) or self._is_island(1)):  # after a bin
            return {"chrom": 1, "start": 2, "end": 3} | ({"name": 4} if self._width > 4 else {})
        if self._are_numbers(1, 2):
            return {"chrom": 0, "start": 1, "end": 2}
        raise DataError(
            "this is not a GFF3, GTF or BED annotation, nor a table with the columns chrom, start and end. "
            "Check which file was given.",
            self._table.name,
        )

    def rest_of_bed(self, known: dict[str, int]) -> dict[str, int]:
        """The roles that the columns have by their place in BED, where no header says otherwise."""
        found = {}
        in_order = [known[role] for role in ("chrom", "start", "end")] == [0, 1, 2]
        if in_order and self._are_numbers(6, 7, 9) and self._is_list(10) and self._is_list(11):
            found = dict(_BED12)
        elif in_order and self._width > 3 and not (self._table.layout.header and self._are_numbers(3)):
            found = {"name": 3}
        if "id" in known:
            found["name"] = known["id"]
        taken = {place for role, place in known.items() if role not in ("class", "id")}
        if "strand" not in known:
            found |= self._strand(taken, known.get("class"), in_order)
        return {
            role: place
            for role, place in found.items()
            if place not in taken and (role == "strand" or place != found.get("strand"))
        }

    def _strand(self, taken: set[int], classes: int | None, in_order: bool) -> dict[str, int]:
        for place in (5, *range(3, self._width)):
            if place not in taken and self._is_strand(place):
                return {"strand": place}
        # Whatever stands in the strand's place is checked as one, since a strand that is passed over would read as +.
        is_explained = self._table.layout.header or classes == 5 or self._is_island(0)
        return {"strand": 5} if in_order and self._width > 5 and not is_explained else {}

    def _gene_pred(self, lead: int) -> dict[str, int]:
        extended = any(cell in ("cmpl", "incmpl", "unk", "none") for cell in self._cells(lead + 12))
        roles = (*_GENE_PRED, *_GENE_PRED_EXTENSION) if extended else _GENE_PRED
        places = {role: place for place, role in enumerate(roles, lead) if role}
        return places | {"gene": 0} if lead and not self._are_numbers(0) else places

    def _cells(self, place: int) -> Iterator[str]:
        return (row[place] for row in self._table.layout.sample if place < self._width)

    def _are_numbers(self, *places: int) -> bool:
        return self._numeric.issuperset(places)

    def _is_strand(self, place: int) -> bool:
        cells = set(self._cells(place))
        return bool(cells & {"+", "-"}) and cells <= STRANDS.keys()

    def _is_list(self, place: int) -> bool:
        return any(map(_LIST.fullmatch, self._cells(place)))

    def _is_island(self, lead: int) -> bool:
        """UCSC's islands are named "CpG: 60", and no strand follows."""
        return self._width > lead + 3 and all(cell.startswith("CpG:") for cell in self._cells(lead + 3))
