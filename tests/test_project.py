"""The rules that keep the package quick and its layers apart, and the manual's examples."""

import ast
import gzip
import inspect
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import cpgkit
from cpgkit.cli.main import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.rst", *sorted((ROOT / "docs").rglob("*.rst"))]


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "cpgkit", *map(str, arguments)]
    return set(
        re.findall(r"\| +(\S+)$", subprocess.run(command, capture_output=True, text=True, check=True).stderr, re.M)
    )


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_loads_no_large_library(command):
    modules = imported_by(*command.split(), "--help")
    assert "argparse" in modules
    assert not modules & {"numpy", "polars", "matplotlib"}


def test_the_main_job_loads_neither_pandas_nor_scipy(test_data, tmp_path):
    modules = imported_by("cpgoe", "-f", test_data / "mosaic.fa.gz", "-o", tmp_path / "x")
    modules |= imported_by("kde", tmp_path / "x", "-B", "--out-dir", tmp_path)
    assert "numpy" in modules
    assert not modules & {"pandas", "scipy"}


ANALYSES = {"oe", "boundary", "signal", "differential", "survey"}
#: The layers that each may import, beside itself.
BELOW = {
    "core": set(),
    "methylome": {"core"},
    "io": {"core", "methylome"},
    **{analysis: {"core", "methylome", *ANALYSES} for analysis in ANALYSES},
    "plots": {"core", "methylome", *ANALYSES},
    "api": {"core", "methylome", "io", "plots", *ANALYSES},
    "cli": {"core", "methylome", "io", "api", *ANALYSES},
}
PACKAGE = ROOT / "src/cpgkit"
MODULES = sorted(PACKAGE.glob("*/**/*.py"))


def imports_and_names(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    modules = {
        f"{node.module}.{name.name}" for node in nodes if isinstance(node, ast.ImportFrom) for name in node.names
    }
    modules |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    return modules, {node.id for node in nodes if isinstance(node, ast.Name)}


@pytest.mark.parametrize("layer", BELOW)
def test_a_layer_imports_only_those_below_it(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        modules, _ = imports_and_names(path)
        # A figure's own save_figure goes through the same guards as every output.
        modules -= {"cpgkit.__version__"} | {
            name for name in modules if path.name == "drawing.py" and "outputs" in name
        }
        used = {name.split(".")[1] for name in modules if name.startswith("cpgkit.")}
        assert used <= {layer, *BELOW[layer]}, path


def test_every_module_is_in_a_layer():
    assert {path.relative_to(PACKAGE).parts[0] for path in MODULES} == BELOW.keys()


def test_only_the_command_prints_only_plots_draw_and_only_the_ledger_logs():
    for path in MODULES:
        layer = path.relative_to(PACKAGE).parts[0]
        modules, names = imports_and_names(path)
        libraries = {name.partition(".")[0] for name in modules}
        assert layer == "cli" or not names & {"print", "exit"}, path
        assert layer == "plots" or "matplotlib" not in libraries, path
        assert layer == "io" or "open" not in names, path
        assert layer not in {*ANALYSES, "methylome", "plots"} or "logging" not in libraries, path


def test_no_two_classes_share_a_name():
    names = [name for path in MODULES for name in re.findall(r"^class ([A-Z]\w*)", path.read_text(), re.M)]
    assert [name for name in set(names) if names.count(name) > 1] == []


def test_the_tests_mirror_the_package():
    folders = {path.parent.relative_to(ROOT / "tests") for path in (ROOT / "tests").glob("*/**/test_*.py")}
    assert [folder for folder in folders if folder.parts[0] != "galaxy" and not (PACKAGE / folder).is_dir()] == []


@pytest.mark.parametrize("name", [name for name in cpgkit.__all__ if not name.endswith("Error")])
def test_help_explains_every_option_and_parameter(name):
    public = getattr(cpgkit, name)
    unexplained = [
        word for word in inspect.signature(public).parameters if not re.search(rf"\b{word}\b", public.__doc__)
    ]
    assert not public.__doc__.startswith(f"{name}(")  # what a dataclass has in place of a docstring
    assert unexplained == []


def test_every_public_name_loads():
    assert set(COMMANDS) < set(cpgkit.__all__)
    assert [getattr(cpgkit, name).__name__ for name in cpgkit.__all__] == cpgkit.__all__


def test_the_test_data_is_the_generators(test_data, tmp_path):
    def content(path):
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    subprocess.run([sys.executable, "-m", "simulate", tmp_path], cwd=ROOT, check=True, capture_output=True)
    # Tables of fitted numbers may differ between processors in their last digits.
    fitted = re.compile(r"(models.*|control\d|treatment\d)\.tsv")
    for path in tmp_path.iterdir():
        ours, stored = content(path), content(test_data / path.name)
        assert ours.count(b"\n") == stored.count(b"\n") if fitted.fullmatch(path.name) else ours == stored, path.name


def examples(page):
    found = re.findall(r"^\.\. code:: (bash|python)\n\n((?:(?: +.*)?\n)+)", page.read_text(), re.M)
    return [(language, textwrap.dedent(text)) for language, text in found]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.stem)
def test_the_manuals_examples_run(page, test_data, tmp_path):
    (tmp_path / "test-data").symlink_to(test_data)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, text in examples(page):
        runner = ["bash", "-euo", "pipefail"] if language == "bash" else [sys.executable]
        finished = subprocess.run([*runner, "-c", text], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert finished.returncode == 0, finished.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_manual_is_valid_and_its_links_lead_somewhere(page):
    from docutils.core import publish_doctree

    text = page.read_text()
    publish_doctree(text, settings_overrides={"halt_level": 2, "syntax_highlight": "none"})
    targets = re.findall(r"<((?!https?:)[^>\s#]+)[^>\s]*>`_", text) + re.findall(r"(?:image|figure):: (\S+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_names_every_option(run, capfd, command):
    with pytest.raises(SystemExit):
        run(command, "--help")
    manual = "".join(
        (ROOT / f"docs/{page}.rst").read_text() for page in (f"tools/{command}", "formats", "annotations", "running")
    )
    options = [
        re.findall(r"(?<!\S)--?[\w-]+", line) for line in re.findall(r"^  (-.*?)(?:  |$)", capfd.readouterr().out, re.M)
    ]
    assert [flags for flags in options if not any(re.search(rf"{flag}\b", manual) for flag in flags)] == []
