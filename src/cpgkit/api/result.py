"""The one shape of every tool's result: tables, figures, notes, an answer, and ``save``."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import wraps
from io import BytesIO
from pathlib import Path
from typing import IO, TYPE_CHECKING, ClassVar, Generic, ParamSpec, TypeAlias, TypeVar

import polars as pl

from cpgkit.core.errors import UsageError, require_choice
from cpgkit.core.ledger import Ledger, current, recording
from cpgkit.io.text.destinations import Compression
from cpgkit.io.text.folder import ResultFolder
from cpgkit.io.text.outputs import Destination, Outputs, figure_format_of
from cpgkit.io.text.writer import Table, to_pandas, write_blocks

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing, PaperFigure

Parameters = ParamSpec("Parameters")
Value = TypeVar("Value")


@dataclass(frozen=True)
class TableFile:
    name: str | None  # None for a file that is written only where a path is given for it
    blocks: Callable[[], Iterable[Table]]
    write: Callable[[Iterable[Table], IO[bytes]], None] = write_blocks


@dataclass(frozen=True)
class FigureFile:
    name: str | None  # less its extension
    draw: Callable[[], "Drawing"]  # only this loads Matplotlib


@dataclass(frozen=True)
class OtherFile:
    name: str | None
    write: Callable[[IO[bytes]], object]
    compression: Compression | None = None  # for a name that says none
    in_background: bool = False  # for a large file that makes no notes: a second thread writes it during the others


class Blocks:
    """A table that may be too large for memory, and so can be gone through only once. It counts its rows."""

    def __init__(self, blocks: Iterable[pl.DataFrame]) -> None:
        self._blocks, self._rows = blocks, 0

    def __iter__(self) -> Iterator[pl.DataFrame]:
        for block in self._blocks:
            self._rows += block.height
            yield block

    @property
    def rows(self) -> int:
        return sum(block.height for block in self._blocks) if isinstance(self._blocks, list) else self._rows


Product: TypeAlias = TableFile | FigureFile | OtherFile


@dataclass(frozen=True)
class Result(ABC):
    """Tables and figures are made when they are asked for."""

    command: ClassVar[str]
    ledger: Ledger = field(default_factory=current, kw_only=True, repr=False)

    @abstractmethod
    def products(self) -> dict[str, Product]:
        """All that the result can write. The first is what another tool reads, and the first figure is the main one."""

    @property
    @abstractmethod
    def answer(self) -> str:
        """What the run found, in words. The most telling come first."""

    @property
    def tables(self) -> Mapping[str, "pd.DataFrame"]:
        """Each table, by name."""
        return _OnDemand(self._of_kind(TableFile), self.table)

    @property
    def figures(self) -> Mapping[str, "PaperFigure"]:
        """Each Matplotlib figure, by name."""
        return _OnDemand(self._of_kind(FigureFile), self.figure)

    @property
    def notes(self) -> "pd.DataFrame":
        """What the run read, assumed and left out, and its warnings."""
        return to_pandas(self._notes_table())

    def table(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        tables = self._of_kind(TableFile)
        require_choice("the table", name, tables)
        with running(self.ledger):
            return pd.concat(map(to_pandas, tables[name].blocks()), ignore_index=True)

    def figure(self, name: str | None = None) -> "PaperFigure":
        """The figure of that name, or else the main one."""
        figures = self._of_kind(FigureFile)
        if not figures:
            raise UsageError(f"this result of {self.command} has no figure. Use its tables.")
        name = name or next(iter(figures))
        require_choice("the figure", name, figures)
        with running(self.ledger):
            return figures[name].draw().as_figure()

    def save_figure(self, path: Destination) -> None:
        """Write the main figure, in the format that the path's extension says."""
        self.save(None, paths={next(iter(self._of_kind(FigureFile)), "figure"): path})

    def save(
        self,
        folder: Destination | None = ".",
        *,
        figure_format: str = "pdf",
        paths: Mapping[str, Destination | None] | None = None,
    ) -> None:
        """Write what the command writes. All the files appear together, or none does.

        They replace what this tool last wrote to the folder. Any other file that is in the way stops the saving.

        ``paths`` gives single tables or figures, by name, a path of their own. With no ``folder``, only those are
        written. A figure whose path has no known extension is written as ``figure_format``.
        """
        # The notes come last, since writing the others may add to them.
        products = self.products() | {"notes": TableFile(f"{self.command}_notes.tsv", lambda: [self._notes_table()])}
        chosen = {key: path for key, path in (paths or {}).items() if path is not None}
        for key in chosen:
            require_choice("the result", key, products)
        usual = {
            key: f"{product.name}.{figure_format}" if isinstance(product, FigureFile) else product.name
            for key, product in products.items()
            if product.name
        }
        with running(self.ledger):
            if folder is None:
                with Outputs(chosen.values(), self.ledger.inputs) as outputs:
                    _write_all(products, chosen, outputs, figure_format)
                return
            places = {key: Path(folder, name) for key, name in usual.items()} | chosen
            results = ResultFolder(folder, self.command)
            with Outputs([*places.values(), results.record_path], self.ledger.inputs) as outputs:
                results.make_room(usual, chosen, outputs)
                _write_all(products, places, outputs, figure_format)
                results.write_record(outputs)

    def main_text(self) -> Iterator[bytes]:
        """The first product's file, for a tool that is handed this result."""
        product, text = next(iter(self.products().values())), BytesIO()
        assert not isinstance(product, FigureFile)
        _write_text(product, text)
        yield text.getvalue()

    def _of_kind(self, kind: type[Value]) -> dict[str, Value]:
        return {key: product for key, product in self.products().items() if isinstance(product, kind)}

    def _notes_table(self) -> Table:
        columns = {"kind": "kind", "source": "source", "count": "number", "what": "text"}
        return {column: [getattr(note, name) for note in self.ledger.notes] for column, name in columns.items()}


def tool(function: Callable[Parameters, Value]) -> Callable[Parameters, Value]:
    """Makes each call a run, whose notes a result made within it keeps."""

    @wraps(function)
    def run(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Value:
        with running(current()):
            return function(*arguments, **keywords)

    return run


@contextmanager
def running(ledger: Ledger) -> Iterator[None]:
    """Record notes, and keep BLAS to one thread: the tools share out their own work, and its threads would compete."""
    with recording(ledger), ExitStack() as limits:
        if os.environ.get("OPENBLAS_NUM_THREADS") != "1":  # the command has set that, and is spared this import
            from threadpoolctl import threadpool_limits

            limits.enter_context(threadpool_limits(1, "blas"))
        yield


def _write_all(
    products: Mapping[str, Product], places: Mapping[str, Destination], outputs: Outputs, figure_format: str
) -> None:
    background, writing = ThreadPoolExecutor(1), []
    try:
        for key, product in products.items():
            if (path := places.get(key)) is None:
                continue
            if isinstance(product, FigureFile):
                product.draw().write(outputs[path], figure_format_of(path, figure_format))
            elif isinstance(product, TableFile):
                _write_text(product, outputs[path])
            elif product.in_background:
                writing.append(background.submit(product.write, outputs.open(path, product.compression)))
                continue
            else:
                product.write(outputs.open(path, product.compression))
            outputs.close(path)
        for file in writing:
            file.result()
    finally:
        background.shutdown(wait=False)


def _write_text(product: TableFile | OtherFile, stream: IO[bytes]) -> None:
    if isinstance(product, TableFile):
        product.write(product.blocks(), stream)
    else:
        product.write(stream)


class _OnDemand(Mapping[str, Value], Generic[Value]):
    def __init__(self, names: Iterable[str], make: Callable[[str], Value]) -> None:
        self._names, self._make = list(names), make

    def __getitem__(self, name: str) -> Value:
        if name not in self._names:
            raise KeyError(name)
        return self._make(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<{', '.join(self._names)}>"
