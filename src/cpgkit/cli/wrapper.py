"""The words of a Galaxy form, read from the tool's wrapper."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element


class Field(NamedTuple):
    label: str
    choices: dict[str, str]  # each value's label
    is_switch: bool


class Tool(NamedTuple):
    name: str
    wrapper: Path


@cache
def tools_in(folder: Path) -> dict[str, Tool]:
    """Each command's tool."""
    roots = {path: ElementTree.parse(path).getroot() for path in folder.glob("*.xml")}
    tools = {path: root.attrib for path, root in roots.items() if root.tag == "tool"}
    return {tool["id"].removeprefix("cpgkit_"): Tool(tool["name"], path) for path, tool in tools.items()}


@cache
def form_fields(wrapper: Path) -> dict[str, Field]:
    """For each flag, the first field that has it as its ``argument``."""
    tool = ElementTree.parse(wrapper).getroot()
    files = [ElementTree.parse(wrapper.with_name(str(name.text))).getroot() for name in tool.iter("import")]
    macros = {macro.attrib["name"]: macro for file in (*files, tool) for macro in file.iter("xml")}
    fields: dict[str, Field] = {}
    for inputs in tool.findall("inputs"):
        for param, tokens in _expanded(inputs, macros, {}):
            if param.tag == "param" and "argument" in param.attrib:
                options = (part for part, _ in _expanded(param, macros, tokens) if part.tag == "option")
                choices = {option.attrib["value"]: _filled(option.text or "", tokens) for option in options}
                label = _filled(param.get("label", ""), tokens)
                field = Field(label, choices, is_switch=param.get("type") == "boolean")
                fields.setdefault(_filled(param.attrib["argument"], tokens), field)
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
