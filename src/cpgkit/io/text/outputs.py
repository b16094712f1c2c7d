"""All of a run's files appear together, or none does."""

import errno
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import IO, Self

from cpgkit.core import ledger
from cpgkit.core.errors import DataError, UsageError
from cpgkit.io.text.destinations import (
    STANDARD_OUTPUT,
    Compression,
    compression_of,
    descriptor_of,
    identity,
)
from cpgkit.io.text.destinations import Destination as Destination

FIGURE_FORMATS = ("pdf", "png", "svg", "eps", "ps", "jpg", "jpeg", "tif", "tiff", "webp")


class Outputs:
    """Declare every output before the work starts, then write to ``outputs[path]``.

    Entering refuses clashing paths and unwritable folders. Data goes to hidden files beside the destinations, which
    are renamed only when the block ends without an error. Pipes and devices cannot be replaced, so their data is held
    back and copied. None, for a file not asked for, is passed over.
    """

    def __init__(self, paths: Iterable[Destination | None], inputs: Iterable[Destination | None] = ()) -> None:
        self._paths = [os.fspath(path) for path in paths if path is not None]
        self._inputs = [os.fspath(path) for path in inputs if path is not None]
        self._drafts: dict[str, Path] = {}
        self._held: dict[str, IO[bytes]] = {}
        self._writing: dict[str, list[IO[bytes]]] = {}  # what is open for a path, from the outermost stream inwards
        self._new_folders: list[Path] = []
        self._tidying: list[Callable[[], object]] = []

    def __getitem__(self, path: Destination) -> IO[bytes]:
        """The stream to write to, which compresses as the name says."""
        return self.open(path)

    def open(self, path: Destination, compression: Compression | None = None) -> IO[bytes]:
        """``compression`` is for a name that says none."""
        path = os.fspath(path)
        if path not in self._writing:
            file = self._drafts.get(path) or os.dup(self._held[path].fileno())
            streams = self._writing[path] = [open(file, "wb")]  # noqa: PTH123, SIM115
            if compression := compression_of(path) or compression:
                from xopen import xopen

                streams.insert(0, xopen(streams[0], "wb", compresslevel=1, threads=0, format=compression))
        return self._writing[path][0]

    def close(self, path: Destination) -> Path | None:
        """Finish one output, so that few are open at once. For a file, this returns its draft."""
        for stream in self._writing.get(os.fspath(path), []):
            stream.close()  # a full disk shows here at the latest, while nothing is replaced yet
        return self._drafts.get(os.fspath(path))

    def before_replacing(self, action: Callable[[], object]) -> None:
        """Do this once all is written. It is repeated if it is interrupted."""
        self._tidying.append(action)

    def __enter__(self) -> Self:
        self._refuse_clashes()
        try:
            for path in self._paths:
                with _refusing(path):
                    self._prepare(path)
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
        inputs = {identity(0 if path == "-" else path): path for path in self._inputs}
        seen = set()
        for path in self._paths:
            if path == os.devnull:
                continue
            compression_of(path)
            descriptor = descriptor_of(path)
            file = path if descriptor is None else descriptor
            is_file = os.path.isfile(file)  # noqa: PTH113 (Path takes no descriptor)
            if identity(file) in inputs and is_file:
                cause = f"the output {path} would overwrite the input {inputs[identity(file)]}."
                raise UsageError(f"{cause} Give another path.")
            # Standard output and error are two outputs, although they often lead to one terminal.
            key = identity(file) if is_file or descriptor is None else descriptor
            if key in seen:
                raise UsageError(f"two outputs would be written to {path}. Give each its own path.")
            if os.path.isdir(file) or path.endswith(os.sep):  # noqa: PTH112
                raise UsageError(f"the output {path} is a folder. Give the path of a file.")
            seen.add(key)

    def _prepare(self, path: str) -> None:
        descriptor = descriptor_of(path)
        if descriptor is not None:
            _require_open(descriptor)
        elif _is_replaceable(path):
            target = Path(os.path.realpath(path))
            for folder in reversed(target.parents):
                if not folder.exists():
                    self._new_folders.append(folder)
                    folder.mkdir(exist_ok=True)
            self._drafts[path] = target.with_name(f".cpgkit-{os.urandom(6).hex()}.part")
            self._drafts[path].touch(exist_ok=False)
            return
        self._held[path] = tempfile.TemporaryFile()  # noqa: SIM115

    def _publish(self) -> None:
        for path in self._paths:
            self.close(path)
        for path, held in self._held.items():
            held.seek(0)
            _copy_out(held, path)
        try:
            self._replace()
        except KeyboardInterrupt:  # too late to keep the earlier files, so let the new ones be complete
            self._replace()
            raise
        self._new_folders.clear()

    def _replace(self) -> None:
        for action in self._tidying:
            action()
        self._tidying.clear()
        for path, draft in self._drafts.items():
            target = Path(os.path.realpath(path))
            if draft.exists():
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)

    def _discard(self) -> None:
        for streams in (*self._writing.values(), self._held.values()):
            for stream in streams:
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


@contextmanager
def _refusing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        name = "standard output" if path == "-" else path
        raise DataError(f"cannot be written ({error.strerror}). Choose another place for it.", name) from None


def _is_replaceable(path: str) -> bool:
    try:
        mode = Path(path).stat().st_mode
    except FileNotFoundError:
        return True
    if not os.access(path, os.W_OK):  # renaming would pass over a file's write protection
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return stat.S_ISREG(mode)


def _require_open(descriptor: int) -> None:
    if descriptor != STANDARD_OUTPUT:
        os.write(descriptor, b"")
    elif sys.stdout is None:
        raise OSError(errno.EBADF, "it is closed")


def _copy_out(held: IO[bytes], path: str) -> None:
    descriptor = descriptor_of(path)
    if descriptor == STANDARD_OUTPUT:
        sys.stdout.flush()
        shutil.copyfileobj(held, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    else:
        with open(path if descriptor is None else os.dup(descriptor), "ab") as device:  # noqa: PTH123
            shutil.copyfileobj(held, device)
    if path != os.devnull and identity(path if descriptor is None else descriptor) == identity(STANDARD_OUTPUT):
        ledger.current().wrote_stdout = True
