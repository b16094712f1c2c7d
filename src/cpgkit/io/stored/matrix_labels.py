"""How a saved matrix carries its sample, context and boundary: at the end of its first region's name.

A comment line or a further column would break the scripts that read it as a plain table of numbers.
"""

import re
from urllib.parse import quote, unquote

from cpgkit.methylome.region_matrix import Labels

_LABEL = rf"\|({'|'.join(Labels._fields)})=([^|]*)"
_ENDING = re.compile(rf":?(?:{_LABEL})+$")


def with_labels(regions: list[str], labels: Labels) -> list[str]:
    """As in ``chr1:500:+:gene1|sample=WT|context=CG|boundary=tss``. Values are percent-encoded."""
    ending = "".join(f"|{field}={quote(value, safe='+')}" for field, value in labels._asdict().items() if value)
    if not (regions and ending):
        return regions
    if regions[0].endswith((":+", ":-", ":.")):  # the strand must stay a field of its own
        ending = ":" + ending
    return [regions[0] + ending, *regions[1:]]


def without_labels(regions: list[str]) -> tuple[list[str], Labels]:
    """The rows may have been sorted since. Where matrices were joined, only what they agree on is known."""
    names, found = regions.copy(), []
    for row, region in enumerate(regions):
        if "|" in region and (ending := _ENDING.search(region)):
            names[row] = region[: ending.start()]
            found.append({(field, " ".join(unquote(value).split())) for field, value in re.findall(_LABEL, ending[0])})
    return names, Labels(**dict(set.intersection(*found))) if found else Labels()
