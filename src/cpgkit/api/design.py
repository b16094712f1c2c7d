"""How ``diff`` gets from two groups, or from a sample sheet, to a design and its samples' calls."""

from collections.abc import Sequence

from cpgkit.api.inputs import Data, Samples, as_source, is_given, listed, named_data
from cpgkit.core.errors import UsageError, blaming
from cpgkit.io.sheet import read_sheet
from cpgkit.io.text.names import distinct_names
from cpgkit.io.text.streams import Source
from cpgkit.methylome.design import Design, factorial, two_groups


def from_groups(
    control: "Samples | None", treatment: "Samples | None", paired: bool, names: Sequence[str] | None
) -> tuple[Design, dict[str, Source]]:
    if not is_given(control) or not is_given(treatment):
        raise UsageError("a group has no sample. Give --control and --treatment, or else --samples and --test.")
    controls, total = len(listed(control)), len(listed(control)) + len(listed(treatment))
    if names and len(names) != total:
        raise UsageError(f"there are {len(names)} sample name(s) for {total} file(s). Give one for each file.")
    first = named_data(control, names[:controls] if names else None, "control")
    second = named_data(treatment, names[controls:] if names else None, "treatment")
    labels = [*first, *second]
    if first.keys() & second.keys():  # such as rep1 in both, or the two halves of a pair
        labels = distinct_names([*(f"control {name}" for name in first), *(f"treatment {name}" for name in second)])
    if paired and first.keys() == second.keys():  # then the names say who is whose partner, whatever the order
        second = {name: second[name] for name in first}
        labels[controls:] = [f"treatment {name}" for name in second]
    data = zip(labels, [*first.values(), *second.values()], strict=True)
    design = two_groups(labels[:controls], labels[controls:], paired)
    return design, {name: as_source(calls, name) for name, calls in data}


def from_sheet(
    samples: Data,
    test: str | None,
    adjust: Sequence[str],
    control_level: str | None,
    calls: "Samples | None",
    names: Sequence[str] | None,
) -> tuple[Design, dict[str, Source]]:
    if test is None:
        raise UsageError("no column is chosen. Give --test the sheet's column that holds the groups.")
    sheet = read_sheet(as_source(samples, "the sample sheet"), [test, *adjust])
    (_, factor), *covariates = sheet.columns.items()
    with blaming(sheet.source):
        design = factorial(sheet.names, factor, dict(covariates), control_level)
    if is_given(calls):
        given = named_data(calls, names)
        data = [given[name] for name in sheet.matching(list(given))]
    else:
        data = sheet.paths()
    return design, {name: as_source(item, name) for name, item in zip(sheet.names, data, strict=True)}
