"""Run wrappers' and workflows' own tests on a Galaxy that the harness has started."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.account import Account
from harness.processes import run

TEST_LIMIT = 300  # seconds; a test would wait for ever on a dead worker


def planemo_test(galaxy: Account, paths: Sequence[Path], folder: Path) -> list[dict[str, Any]]:
    """Each test's result, as planemo reports it."""
    report = folder / f"{paths[0].stem}.json"
    engine = ["--engine", "external_galaxy", "--galaxy_url", galaxy.url, "--no_shed_install"]
    keys = ["--galaxy_admin_key", galaxy.key, "--galaxy_user_key", galaxy.key]
    reports = ["--test_output_json", report, "--test_output", report.with_suffix(".html")]
    return _results(report, "planemo", "test", *engine, *keys, *reports, "--test_timeout", TEST_LIMIT, *paths)


def installed_tool_test(galaxy: Account, tool_id: str, folder: Path) -> list[dict[str, Any]]:
    """The same for a tool from a Tool Shed, whose tests and their data come from the server."""
    report = folder / f"{tool_id.split('/')[-2]}.json"
    server = ["--galaxy-url", galaxy.url, "--key", galaxy.key, "--admin-key", galaxy.key]
    options = ["--tool-id", tool_id, "--with-reference-data", "--history-per-test-case", "--output-json", report]
    return _results(report, "galaxy-tool-test", *server, *options)


def problems(results: Sequence[dict[str, Any]]) -> list[str]:
    """What went wrong, a paragraph for each failed test."""
    found = []
    for result in results:
        data = result["data"]
        if data["status"] != "success":
            job, outputs = data.get("job") or {}, data.get("output_problems") or []
            causes = [data.get("execution_problem"), *outputs, job.get("stderr")]
            found.append("\n".join([result["id"], *(str(cause)[:1500] for cause in causes if cause)]))
    return found


def _results(report: Path, program: str, *arguments: object) -> list[dict[str, Any]]:
    report.unlink(missing_ok=True)
    finished = run(program, *arguments, folder=report.parent, GALAXY_TEST_DEFAULT_WAIT=TEST_LIMIT)
    if not report.exists():
        raise RuntimeError(f"{program} wrote no report:\n{finished.stdout}")
    return json.loads(report.read_text())["tests"]
