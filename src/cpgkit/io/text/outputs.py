"""All of a run's files appear together, or none does."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import IO, Self, TypeAlias

from cpgkit.core.errors import DataError, UsageError

Destination: TypeAlias = str | os.PathLike[str]

STANDARD_OUTPUT = "-"
FIGURE_FORMATS = ("pdf", "png", "svg", "eps", "ps", "jpg", "jpeg", "tif", "tiff", "webp")


class Outputs:
    """Declare every output before the work starts, then write to ``outputs[path]``.

    Entering refuses clashing paths and unwritable folders. Data goes to hidden files beside the destinations, which
    are renamed only when the block ends without an error. None, for a file not asked for, is passed over.
    """

    def __init__(self, paths: Iterable[Destination | None], inputs: Iterable[Destination | None] = ()) -> None:
        self._paths = [os.fspath(path) for path in paths if path is not None]
        self._inputs = [os.fspath(path) for path in inputs if path is not None]
        self._streams: dict[str, IO[bytes]] = {}
        self._compressors: dict[str, IO[bytes]] = {}
        self._drafts: dict[str, Path] = {}
        self._new_folders: list[Path] = []

    def __getitem__(self, path: Destination) -> IO[bytes]:
        """The stream to write to, which compresses if the name ends in .gz."""
        return self.gzipped(path) if os.fspath(path).endswith(".gz") else self._streams[os.fspath(path)]

    def gzipped(self, path: Destination) -> IO[bytes]:
        from xopen import xopen

        path = os.fspath(path)
        if path not in self._compressors:
            self._compressors[path] = xopen(self._streams[path], "wb", compresslevel=1, threads=0, format="gz")
        return self._compressors[path]

    def __enter__(self) -> Self:
        self._refuse_clashes()
        try:
            for path in self._paths:
                self._open(path)
        except BaseException:
            self._discard()
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        try:
            if error is None:
                self._publish()
        finally:
            self._discard()

    def _refuse_clashes(self) -> None:
        inputs = {_identity("/dev/stdin" if path == "-" else path): path for path in self._inputs}
        seen = set()
        for path in self._paths:
            if path == os.devnull:
                continue
            identity = _identity(path)
            if identity in inputs and not _is_stream(path):
                raise UsageError(f"the output {path} would overwrite the input {inputs[identity]}. Give another path.")
            if identity in seen:
                raise UsageError(f"two outputs would be written to {path}. Give each its own path.")
            if Path(path).is_dir():
                raise UsageError(f"the output {path} is a folder. Give the path of a file.")
            seen.add(identity)

    def _open(self, path: str) -> None:
        if _is_stream(path):
            self._streams[path] = tempfile.TemporaryFile()  # noqa: SIM115
            return
        target = Path(path).resolve()
        draft = target.with_name(f".cpgkit-{os.urandom(6).hex()}.part")
        try:
            for folder in reversed(target.parents):
                if not folder.exists():
                    folder.mkdir(exist_ok=True)
                    self._new_folders.append(folder)
            self._drafts[path] = draft
            self._streams[path] = draft.open("xb")
        except OSError as error:
            raise DataError(f"cannot be written ({error.strerror}). Choose another folder.", path) from None

    def _publish(self) -> None:
        for compressor in self._compressors.values():
            compressor.close()
        for path in self._drafts:
            self._streams[path].close()  # a full disk shows here at the latest, while nothing is replaced yet
        for path in self._streams.keys() - self._drafts.keys():
            self._streams[path].seek(0)
            if path == STANDARD_OUTPUT:
                shutil.copyfileobj(self._streams[path], sys.stdout.buffer)
                sys.stdout.buffer.flush()
            else:
                with Path(path).open("ab") as device:
                    shutil.copyfileobj(self._streams[path], device)
        for path, draft in self._drafts.items():
            target = Path(path).resolve()
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        self._new_folders.clear()

    def _discard(self) -> None:
        for stream in (*self._compressors.values(), *self._streams.values()):
            with suppress(OSError):
                stream.close()
        for draft in self._drafts.values():
            with suppress(OSError):
                draft.unlink()
        for folder in reversed(self._new_folders):
            with suppress(OSError):
                folder.rmdir()


def require_writable(
    paths: Iterable[Destination | None], inputs: Iterable[Destination | None] = (), folder: Destination | None = None
) -> None:
    """Refuse before the work what ``Outputs`` would refuse after it. Nothing is left behind."""
    probe = None if folder is None else Path(folder, "results")
    outputs = Outputs([*paths, probe if probe and not probe.exists() else None], inputs)
    outputs.__enter__()._discard()


def figure_format_of(path: Destination, default: str = "pdf") -> str:
    """The format that the name says, where it says one."""
    extension = Path(path).suffix.lower().removeprefix(".")
    return extension if extension in FIGURE_FORMATS else default


def _is_stream(path: str) -> bool:
    """Pipes and devices cannot be replaced, so their data is held back and copied."""
    if path in (STANDARD_OUTPUT, "/dev/stdout", "/dev/stderr"):
        return True
    return Path(path).exists() and not Path(path).is_file()


def _identity(path: str) -> object:
    """Equal for two spellings of one file, or links to it."""
    try:
        status = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
