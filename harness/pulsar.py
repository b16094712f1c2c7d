"""A Pulsar server, which shares no folder with Galaxy: every input and script must be staged."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from harness.galaxy import LOCAL_JOBS, SLOTS
from harness.paths import JOBS_BIN
from harness.processes import claim_port, service

#: Jobs go to Pulsar when they run in a history with this name.
REMOTE_HISTORY = "on Pulsar"


@contextmanager
def running_pulsar(folder: Path) -> Iterator[dict[str, Any]]:
    """Yields the job configuration for a Galaxy that uses it."""
    port, token = claim_port(), secrets.token_hex(16)
    url = f"http://127.0.0.1:{port}"
    settings = {
        "private_token": token,
        "staging_directory": str(folder / "staging"),
        "persistence_directory": str(folder / "persistence"),
        "tool_dependency_dir": "none",
        "conda_auto_init": False,
        "conda_auto_install": False,
        "managers": {"_default_": {"type": "queued_python", "num_concurrent_jobs": 2}},
    }
    folder.mkdir()
    (folder / "app.yml").write_text(yaml.safe_dump(settings))
    (folder / "server.ini").write_text(f"[server:main]\nhost = 127.0.0.1\nport = {port}\n[app:main]\n")
    with service("pulsar-serve", "server.ini", log=folder / "pulsar.log") as pulsar:
        pulsar.wait_for_answer(f"{url}/healthz")
        yield _job_config(url, token)


def _job_config(url: str, token: str) -> dict[str, Any]:
    remote = {
        "runner": "pulsar",
        "url": url,
        "private_token": token,
        "dependency_resolution": "none",
        "env": [{"name": "PATH", "value": f"{JOBS_BIN}:/usr/bin:/bin"}, {"name": "GALAXY_SLOTS", "value": str(SLOTS)}],
    }
    rule = {"runner": "dynamic", "type": "python", "rules_module": "job_rules", "function": "by_history"}
    return {
        "runners": LOCAL_JOBS["runners"] | {"pulsar": {"load": "galaxy.jobs.runners.pulsar:PulsarRESTJobRunner"}},
        "execution": {
            "default": "rule",
            "environments": LOCAL_JOBS["execution"]["environments"] | {"pulsar": remote, "rule": rule},
        },
    }
