"""Versions and dependencies agree wherever they must be repeated. None of this needs a server."""

import os
import re
import subprocess
import sys
import tomllib
from xml.etree import ElementTree

import pytest
import yaml

from cpgkit import __version__
from cpgkit.cli.main import COMMANDS
from harness.paths import ROOT, SCRIPTS, TOOLS, WORKFLOWS, WRAPPERS
from harness.pins import conda_environment, pip_pins, pip_requirements, write_font_list

DEPENDENCIES = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
TOKENS = {token.get("name"): token.text for token in ElementTree.parse(TOOLS / "macros.xml").iter("token")}


def test_wrappers_have_the_packages_version():
    assert TOKENS["@TOOL_VERSION@"] == __version__


def test_each_command_has_a_wrapper_that_calls_its_script():
    launched = {}
    for wrapper in WRAPPERS:
        tool = ElementTree.parse(wrapper).getroot()
        [script] = re.findall(r"scripts/\w+\.py", tool.findtext("command"))
        launched[tool.get("id")] = re.findall(r'launch\("(\w+)"\)', (ROOT / script).read_text())
    assert launched == {f"cpgkit_{command}": [command] for command in COMMANDS}


def test_wrappers_require_what_a_job_imports():
    """The others serve only the API and a terminal. The wrappers' tests run without them."""
    needed = {re.split("[<>=]", dependency)[0] for dependency in DEPENDENCIES} - {"pandas", "threadpoolctl", "tqdm"}
    assert pip_pins().keys() == needed


def test_jobs_need_not_list_the_fonts(tmp_path):
    """If they do, run ``make lock``."""
    [fonts] = SCRIPTS.glob("fontlist-*.json")
    assert write_font_list(tmp_path).read_text() == fonts.read_text()
    listing = "from matplotlib import font_manager as fonts; print(len(fonts.fontManager.afmlist))"
    environment = os.environ | {"MPLCONFIGDIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", listing], env=environment) == b"0\n"  # a new list has 60


def test_typed_text_is_checked_and_kept_from_the_shell():
    for path in TOOLS.glob("*.xml"):
        root = ElementTree.parse(path).getroot()
        assert not root.findall(".//sanitizer[@sanitize='false']")
        for field in root.findall(".//param[@type='text']"):
            assert field.findall("expand[@macro='allowed_text']") or field.findall("validator[@type='regex']")


def test_lock_and_environment_follow_the_wrappers():
    """If not, run ``make lock``."""
    assert set(pip_requirements().splitlines()) <= set((ROOT / "requirements" / "dev.txt").read_text().splitlines())
    assert (ROOT / "tool_dependencies" / "environment.yml").read_text() == conda_environment()


def test_recipe_follows_the_package():
    recipe = yaml.safe_load((ROOT / "tool_dependencies" / "recipe" / "meta.yaml").read_text())
    assert recipe["package"]["version"] == __version__
    assert [re.sub("python-|-base| ", "", line) for line in recipe["requirements"]["run"][1:]] == DEPENDENCIES


@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_workflows_use_this_release(workflow):
    steps = yaml.safe_load(WORKFLOWS[workflow].read_text())["steps"].values()
    versions = {step["tool_version"] for step in steps if step["tool_id"].startswith("cpgkit")}
    assert versions == {f"{__version__}+galaxy{TOKENS['@VERSION_SUFFIX@']}"}
