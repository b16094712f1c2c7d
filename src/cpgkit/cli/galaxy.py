"""A run's outcome as Galaxy's history shows it: a few words, in those of the form.

Messages are written once, for the command line. Here paths become the datasets' names, flags become the labels of the
wrapper's fields, and commands become the tools' names. The wrapper itself is the dictionary, so the two cannot drift.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from cpgkit.core.errors import UsageError
from cpgkit.core.labels import distinct_labels
from cpgkit.core.ledger import Note

# The history shows about 100 characters at a glance, and keeps 255.
_NAME_LETTERS = 40
_LETTERS_BEFORE_A_WARNING = 120

_FLAG_OR_COMMAND = r"(?<![\w-])(?P<flag>--[a-z][a-z-]*)(?: (?P<value>[\w-]+))?|'cpgkit (?P<command>[a-z]+)'"


class GalaxyJob:
    """Reads a JSON file of ``wrapper``, the path of the tool's XML, and ``names``, the dataset's for each path."""

    def __init__(self, path: str) -> None:
        try:
            job = json.loads(Path(path).read_bytes())
            self._wrapper, names = Path(job["wrapper"]), dict(job["names"])
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise UsageError(f"{path} does not describe a Galaxy job ({error!r}). Check the wrapper.") from None
        labels = distinct_labels([" ".join(name.split()) for name in names.values()], _NAME_LETTERS)
        self._names = dict(zip(names, labels, strict=True))

    def failure(self, message: str) -> str:
        text = self.reworded(re.sub(r" See 'cpgkit \w+ --help'\.", "", message))
        starts_with_name = message.startswith(tuple(self._names))
        return text if starts_with_name else text[:1].upper() + text[1:]

    def success(self, answer: str, warnings: Sequence[Note]) -> str:
        """The warnings are reworded already, as the ledger holds them."""
        answer = self.reworded(answer)
        if not warnings:
            return answer
        opening = re.split(r"(?<=\.) (?=[A-Z])|\n", answer, maxsplit=1)[0]
        if len(opening) > _LETTERS_BEFORE_A_WARNING:
            opening = opening[:_LETTERS_BEFORE_A_WARNING].rpartition(" ")[0] + "\u2026"
        count = "1 warning" if len(warnings) == 1 else f"{len(warnings)} warnings"
        lines = [f"({count}) {opening}", *(f"Warning: {note}" for note in warnings)]
        return "\n".join(lines if opening == answer else [*lines, "", answer])

    def reworded(self, text: str) -> str:
        """In one pass, so that a dataset's name is never itself reworded."""
        paths = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True))) or "(?!)"
        return re.sub(rf"(?<![\w/.-])(?P<path>{paths})(?![\w/-]|\.\w)|{_FLAG_OR_COMMAND}", self._word_for, text)

    def reworded_note(self, note: Note) -> Note:
        return note._replace(source=note.source and self.reworded(note.source), text=self.reworded(note.text))

    def _word_for(self, found: re.Match[str]) -> str:
        if found["path"]:
            return self._names[found["path"]]
        if found["command"]:
            return self._tool_names.get(f"cpgkit_{found['command']}", found[0])
        if found["flag"] not in self._fields:
            return found[0]
        label, choices = self._fields[found["flag"]]
        if found["value"] in choices:
            return f'"{label}: {choices[found["value"]]}"'
        return f'"{label}" {found["value"]}' if found["value"] else f'"{label}"'

    @cached_property
    def _tool_names(self) -> dict[str, str]:
        tools = (ElementTree.parse(path).getroot() for path in self._wrapper.parent.glob("*.xml"))
        return {tool.attrib["id"]: tool.attrib["name"] for tool in tools if tool.tag == "tool"}

    @cached_property
    def _fields(self) -> dict[str, tuple[str, dict[str, str]]]:
        """For each flag, its field's label and those of its choices."""
        tool = ElementTree.parse(self._wrapper).getroot()
        files = [ElementTree.parse(self._wrapper.with_name(str(name.text))).getroot() for name in tool.iter("import")]
        macros = {macro.attrib["name"]: macro for file in (*files, tool) for macro in file.iter("xml")}
        fields: dict[str, tuple[str, dict[str, str]]] = {}
        for inputs in tool.findall("inputs"):
            for field, tokens in _expanded(inputs, macros, {}):
                if field.tag == "param" and "argument" in field.attrib:
                    options = (part for part, _ in _expanded(field, macros, tokens) if part.tag == "option")
                    choices = {option.attrib["value"]: _filled(option.text or "", tokens) for option in options}
                    label = _filled(field.get("label", ""), tokens)
                    fields.setdefault(_filled(field.attrib["argument"], tokens), (label, choices))
        return fields


def _expanded(
    parent: Element, macros: Mapping[str, Element], tokens: Mapping[str, str]
) -> Iterator[tuple[Element, Mapping[str, str]]]:
    """Every element below ``parent``, and within the macros that it uses, with the values of the tokens there."""
    for element in parent:
        yield element, tokens
        if element.tag == "expand":
            macro = macros[element.attrib["macro"]]
            defaults = {name.removeprefix("token_"): value for name, value in macro.items() if "token_" in name}
            given = {name: _filled(value, tokens) for name, value in element.items()}
            yield from _expanded(macro, macros, defaults | given)
        yield from _expanded(element, macros, tokens)


def _filled(text: str, tokens: Mapping[str, str]) -> str:
    return re.sub(r"@(\w+)@", lambda token: tokens.get(token[1].lower(), token[0]), text)
