"""Where things are. The Makefile installs the two environments."""

import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS = ROOT / "tools"
SCRIPTS = ROOT / "scripts"
WRAPPERS = sorted(path for path in TOOLS.glob("*.xml") if path.name != "macros.xml")
TEST_DATA = ROOT / "test-data"
WORKFLOWS = {path.parent.name: path for path in sorted(ROOT.glob("workflows/*/*.gxwf.yml"))}

STATE = ROOT / ".galaxy"
SERVER_BIN = STATE / "server" / "bin"  # Galaxy, the Tool Shed, Pulsar and planemo
JOBS_BIN = STATE / "jobs" / "bin"  # the wrappers' requirements, and nothing else


def fresh_folder(name: str) -> Path:
    """An empty folder for one run's servers. It outlives the run, so that the logs can be read."""
    folder = STATE / name
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(mode=0o700, parents=True)
    return folder
