"""Write the workflows as the IWC takes them. Run as ``python -m harness.iwc FOLDER``."""

import json
import re
import shutil
import sys
from pathlib import Path

from harness.paths import WORKFLOWS
from harness.processes import run
from harness.toolshed import REPOSITORY

SHED = "toolshed.g2.bx.psu.edu"


def export(workflow: Path, parent: Path) -> Path:
    """A folder with the workflow as a .ga file, and with its tests and their own data."""
    source, folder = workflow.parent, parent.resolve() / workflow.parent.name
    (folder / "test-data").mkdir(parents=True)
    tests = workflow.with_name(f"{source.name}.gxwf-tests.yml").read_text()
    (folder / f"{source.name}-tests.yml").write_text(tests)
    for name in ("README.md", "CHANGELOG.md", *re.findall(r"test-data/[\w.-]+", tests)):
        shutil.copy(source / name, folder / name)
    dockstore = (source / ".dockstore.yml").read_text()
    (folder / ".dockstore.yml").write_text(dockstore.replace(".gxwf.yml", ".ga").replace(".gxwf-", "-"))

    native = folder / f"{source.name}.ga"
    run("gxwf-to-native", workflow, native, folder=folder).check_returncode()
    content = json.loads(native.read_text())
    for step in content["steps"].values():
        if str(step.get("tool_id")).startswith("cpgkit_"):
            repository = f"{SHED}/repos/{REPOSITORY['owner']}/{REPOSITORY['name']}"
            step["tool_id"] = step["content_id"] = f"{repository}/{step['tool_id']}/{step['tool_version']}"
    native.write_text(json.dumps(content, indent=4) + "\n")
    return folder


if __name__ == "__main__":
    for path in WORKFLOWS.values():
        print(export(path, Path(sys.argv[1])))
