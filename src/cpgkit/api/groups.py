"""The groups by which levels and profile show their samples."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from cpgkit.core.errors import UsageError, examples
from cpgkit.io.text.names import distinct_names

#: A label for each sample, in their order or by their names.
Groups: TypeAlias = Sequence[str] | Mapping[str, str]


def groups_by_sample(groups: Groups | None, names: Sequence[str]) -> dict[str, str] | None:
    if groups is None or not len(groups):
        return None
    if isinstance(groups, Mapping):
        if lacking := [name for name in names if name not in groups]:
            raise UsageError(f"no group is given for {examples(lacking)}. Give one for each sample.")
        groups = [groups[name] for name in names]
    if len(groups) != len(names):
        raise UsageError(f"there are {len(groups)} group label(s) for {len(names)} sample(s). Give --group for each.")
    if not all(str(group).strip() for group in groups):
        raise UsageError("a group's label is empty. Give each sample a --group, or none of them.")
    return {name: distinct_names([str(group)])[0] for name, group in zip(names, groups, strict=True)}
