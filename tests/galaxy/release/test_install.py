"""A wheel and a git URL each install outside the checkout, and run the main job there."""

import subprocess
import sys
from pathlib import Path

import pytest

from harness.paths import ROOT

UV = Path(sys.executable).with_name("uv")


def call(*command, folder):
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def wheel(folder):
    call(UV, "build", "--out-dir", folder, ROOT, folder=folder)  # by way of the source archive, so that is tried too
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_install_and_run(source, tmp_path, test_data):
    call(UV, "venv", "--python", sys.executable, "env", folder=tmp_path)
    locked = ["--constraint", ROOT / "requirements" / "dev.txt"]
    call(UV, "pip", "install", "--python", "env", *locked, source(tmp_path), folder=tmp_path)

    programs = tmp_path / "env" / "bin"
    assert str(tmp_path) in call(programs / "python", "-c", "import cpgkit; print(cpgkit.__file__)", folder=tmp_path)
    call(programs / "cpgkit", "cpgoe", "-f", test_data / "mosaic.fa.gz", "-o", "bee.tsv", folder=tmp_path)
    assert call(programs / "cpgkit", "kde", "-B", "bee.tsv", folder=tmp_path).startswith("bee: mosaic")
    assert (tmp_path / "KDE.pdf").read_bytes().startswith(b"%PDF")
