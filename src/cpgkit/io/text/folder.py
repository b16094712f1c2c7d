"""A folder of results, which holds one run of each tool and may hold anything else.

Each tool keeps a hidden record of the files that it wrote, with their checksums. Only a file that still fits its record
is ever replaced or deleted.
"""

import json
import os
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from cpgkit.core import ledger
from cpgkit.core.errors import UsageError, examples
from cpgkit.io.text.destinations import Destination, identity
from cpgkit.io.text.outputs import Outputs
from cpgkit.io.text.unrecorded import has_run_in, unrecorded_files

#: In place of a checksum, for a file that the user named. It is theirs to replace or delete.
_NAMED = "named"
_CHUNK_BYTES = 1 << 20


class ResultFolder:
    def __init__(self, folder: Destination, command: str) -> None:
        self._folder, self._command = Path(folder), command
        self.record_path = self._folder / f".cpgkit-{command}.json"
        records = {
            path.stem.removeprefix(".cpgkit-"): record
            for path in sorted(self._folder.glob(".cpgkit-*.json"))
            if (record := _read_record(path)) is not None
        }
        # An empty checksum fits no file.
        found = {tool: dict.fromkeys(names, "") for tool, names in unrecorded_files(self._folder, records).items()}
        self._others = found | records
        self._own = self._others.pop(command, {})
        self._has_lost_record = command not in records and has_run_in(self._folder, command)
        self._written: list[str] = []
        self._kept: dict[str, str] = {}

    def require_free(self, names: Iterable[str]) -> None:
        """Stop if a file of one of these names is another tool's result, or nobody's."""
        for name in filter(self._exists, names):
            if self._is_unchanged(name):
                continue
            owner = next((tool for tool, record in self._others.items() if name in record), None)
            if owner or not (name in self._own or self._has_lost_record):
                whose = f"a result of 'cpgkit {owner}'" if owner else f"no result of 'cpgkit {self._command}'"
                raise UsageError(
                    f"{self._folder / name} is {whose}, and this run would replace it. "
                    "Choose another folder with --out-dir, or move that file."
                )

    def make_room(self, usual: Mapping[str, str], named: Mapping[str, Destination], outputs: Outputs) -> None:
        """Decide what becomes of the earlier run's files, once ``outputs`` are complete.

        ``usual`` has the name of each of this run's products, and ``named`` the paths that the user chose instead.
        """
        self._written = [name for product, name in usual.items() if product not in named]
        self.require_free(self._written)
        self._kept = dict.fromkeys(filter(None, map(self._name_of, named.values())), _NAMED)
        inputs = set(map(identity, ledger.current().inputs))
        # Whoever asks for another name or format means to have both.
        spared = {Path(name).with_suffix("") for name in usual.values()}
        outdated, aside, left = [], [], []
        for name in filter(self._exists, dict.fromkeys([*self._written, *self._own])):
            if name in self._kept:
                continue
            if name in self._written:
                if not self._is_unchanged(name):
                    aside.append(name)
            elif Path(name).with_suffix("") in spared or identity(str(self._folder / name)) in inputs:
                left.append(name)
            elif self._is_unchanged(name):
                outdated.append(name)
            elif not self._own[name]:
                aside.append(name)
            elif not any(name in record for record in self._others.values()):
                left.append(name)
        self._kept |= {name: self._own[name] for name in left}
        self._plan(outdated, aside, left, outputs)

    def write_record(self, outputs: Outputs) -> None:
        drafts = {name: outputs.close(self._folder / name) for name in self._written}
        record = {name: _checksum(draft) for name, draft in drafts.items() if draft} | self._kept
        outputs[self.record_path].write(json.dumps(record, indent=0, sort_keys=True).encode())

    def _plan(self, outdated: list[str], aside: list[str], left: list[str], outputs: Outputs) -> None:
        source = os.fspath(self._folder)
        for name in outdated:
            outputs.before_replacing(partial(self._delete, name))
        if outdated:
            ledger.assumed(source, f"deleted what only the earlier run wrote: {examples(outdated, 10)}")
        if aside:
            numbered = (self._folder / f"earlier-{self._command}-{number}" for number in count(1))
            attic = next(path for path in numbered if not os.path.lexists(path))
            for name in aside:
                outputs.before_replacing(partial(_move, self._folder / name, attic / name))
            ledger.warn(source, f"moved to {attic.name}, since they may have been edited: {examples(aside, 20)}")
        if left:
            ledger.warn(source, f"kept from an earlier run, and no result of this one: {examples(left, 10)}")

    def _delete(self, name: str) -> None:
        path = self._folder / name
        path.unlink(missing_ok=True)
        if path.parent != self._folder:
            with suppress(OSError):  # unless it holds something else
                path.parent.rmdir()

    def _exists(self, name: str) -> bool:
        """An empty file holds nothing to lose, and a device is not replaced."""
        path = self._folder / name
        return path.is_file() and path.stat().st_size > 0

    def _is_unchanged(self, name: str) -> bool:
        return self._own.get(name, "") not in ("", _NAMED) and self._own[name] == _checksum(self._folder / name)

    def _name_of(self, path: Destination) -> str | None:
        """Its name within the folder, if it lies there."""
        place, folder = (Path(os.path.realpath(item)) for item in (path, self._folder))
        return place.name if place.parent == folder and os.fspath(path) != "-" else None


def _read_record(path: Path) -> dict[str, str] | None:
    """None for a damaged one. It never speaks for a file outside its folder."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    if not isinstance(record, dict):
        return None
    return {name: str(sum_) for name, sum_ in record.items() if name[:1] != "/" and ".." not in Path(name).parts}


def _checksum(path: Path) -> str:
    crc = 0
    with path.open("rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            crc = zlib.crc32(chunk, crc)
        return f"{stream.tell()} bytes, CRC-32 {crc:08x}"


def _move(path: Path, target: Path) -> None:
    if os.path.lexists(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        path.rename(target)
