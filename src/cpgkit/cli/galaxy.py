"""A run as a Galaxy job, whose outcome the history shows in a few words, which are those of the form.

Messages are written once, for the command line. Here paths become the datasets' names, flags become the labels of the
wrapper's fields, and commands become the tools' names. The wrapper itself is the dictionary, so the two cannot drift.
"""

import json
import re
import sys
import textwrap
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from cpgkit.cli.wrapper import form_fields, tools_in
from cpgkit.core.errors import UsageError
from cpgkit.core.labels import capitalised, distinct_labels
from cpgkit.core.ledger import Note

# The history shows about 100 characters at a glance, and keeps 255.
_NAME_LETTERS = 32
_LETTERS_BEFORE_A_WARNING = 110
_LINE_LETTERS = 80  # a workflow's report does not wrap lines
_LINK_LETTERS = 60  # of up to 4 bytes, within the 255 of a file's name

_COMMAND = r"'cpgkit (?P<command>[a-z]+)'"
_FLAG = r"(?:'cpgkit (?P<owner>[a-z]+)' |\b(?P<add>[Aa]dd) )?(?<![\w-])(?P<flag>--[a-z][a-z-]*)(?: (?P<value>[\w-]+))?"
_NAMED_TWICE = re.compile(r"[Ss]ample '(.+?)': (?=\1[,:])")  # a sample that has its dataset's name


class GalaxyJob:
    """Reads the JSON file that a wrapper writes. It holds whatever users typed, which no shell may see.

    ``wrapper`` is the path of the tool's XML, and ``names`` has the dataset's name for each path. ``options`` lists
    pairs of a flag and its text. The job's own files go into the working folder.
    """

    def __init__(self, path: str) -> None:
        try:
            job = json.loads(Path(path).read_bytes())
            self._wrapper, names = Path(job["wrapper"]), dict(job["names"])
            options = [(flag, text) for flag, text in job.get("options", []) if text]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise UsageError(f"{path} does not describe a Galaxy job ({error!r}). Check the wrapper.") from None
        self._options = [f"{flag}={text}" for flag, text in options]
        self._links = {dataset: _link(dataset, name, number) for number, (dataset, name) in enumerate(names.items())}
        samples = {text: text for flag, text in options if flag == "--name"}
        self._names = _shortened({self._links[dataset]: name for dataset, name in names.items()}) | _shortened(samples)

    def command_line(self, argv: Sequence[str]) -> list[str]:
        """With links for the datasets, also in a word such as FILE=FORMAT, and with the form's text."""
        words = (word.partition("=") for word in argv)
        return [*(self._links.get(file, file) + equals + rest for file, equals, rest in words), *self._options]

    def report_failure(self, message: str) -> None:
        """Galaxy's page about an error shows only the standard error."""
        text = self.reworded(re.sub(r" See 'cpgkit \w+ --help'\.", "", message))
        starts_with_name = text.startswith(tuple(self._names.values()))
        print(text if starts_with_name else capitalised(text), file=sys.stderr)

    def report_success(self, answer: str, warnings: Sequence[Note]) -> None:
        """Print what the history shows, and write it whole to answer.txt. The ledger has reworded the warnings."""
        answer = self.reworded(answer)
        cautions = [f"Warning: {note}" for note in warnings]
        print(_headline(answer, cautions) if cautions else answer)
        untold = [f"Warning: {note}" for note in warnings if note.text.removeprefix("it ") not in answer]
        lines = (textwrap.fill(line, _LINE_LETTERS, break_on_hyphens=False) for line in answer.splitlines() + untold)
        Path("answer.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")

    def reworded(self, text: str) -> str:
        """In one pass, so that a dataset's name is never itself reworded."""
        return _NAMED_TWICE.sub("", self._foreign_words.sub(self._word_for, text))

    def reworded_note(self, note: Note) -> Note:
        return note._replace(source=note.source and self.reworded(note.source), text=self.reworded(note.text))

    def _word_for(self, found: re.Match[str]) -> str:
        if found["path"]:
            return self._names[found["path"]]
        if not (command := found["command"] or found["owner"]):
            return _setting(found, self._wrapper)
        if (tool := tools_in(self._wrapper.parent).get(command)) is None:
            return found[0]
        return f"{tool.name} {_setting(found, tool.wrapper)}" if found["flag"] else tool.name

    @cached_property
    def _foreign_words(self) -> re.Pattern[str]:
        paths = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True))) or "(?!)"
        return re.compile(rf"(?<![\w/.-])(?P<path>{paths})(?![\w/-]|\.\w)|{_FLAG}|{_COMMAND}")


def _setting(found: re.Match[str], wrapper: Path) -> str:
    """A flag and the word after it, which may be one of its field's choices."""
    if (field := form_fields(wrapper).get(found["flag"])) is None:
        return found[0]
    if found["value"] in field.choices:
        setting = f'"{field.label}: {field.choices[found["value"]]}"'
    else:
        setting = f'"{field.label}" {found["value"]}' if found["value"] else f'"{field.label}"'
    if not found["add"]:
        return setting
    verb = "turn on" if field.is_switch else "set"
    return f"{verb.capitalize() if found['add'] == 'Add' else verb} {setting}"


def _link(dataset: str, name: str, number: int) -> str:
    """Galaxy calls every file dataset_N.dat, so what a tool names after a file is given this link instead."""
    link = Path("datasets", str(number), re.sub(r"[^\w .+-]", "_", name[:_LINK_LETTERS]) + ".dat")
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)  # from an earlier try of this job
    link.symlink_to(Path(dataset).absolute())
    return str(link)


def _shortened(names: dict[str, str]) -> dict[str, str]:
    labels = distinct_labels([" ".join(name.split()) for name in names.values()], _NAME_LETTERS)
    return dict(zip(names, labels, strict=True))


def _headline(answer: str, cautions: list[str]) -> str:
    """So much of the answer as leaves room for the first warning."""
    opening = re.split(r"(?<=\.) (?=[A-Z])|\n", answer, maxsplit=1)[0]
    if len(opening) > _LETTERS_BEFORE_A_WARNING:
        opening = opening[:_LETTERS_BEFORE_A_WARNING].rpartition(" ")[0] + "\u2026"
    count = "1 warning" if len(cautions) == 1 else f"{len(cautions)} warnings"
    lines = [f"({count}) {opening}", *cautions]
    return "\n".join(lines if opening == answer else [*lines, "", answer])
