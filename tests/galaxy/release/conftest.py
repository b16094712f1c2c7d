"""A Tool Shed with the published checkout, and a Galaxy that has only what it installed from there."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.galaxy import running_galaxy
from harness.paths import fresh_folder
from harness.pulsar import running_pulsar
from harness.toolshed import install, publish, running_shed


@pytest.fixture(scope="session")
def folder():
    return fresh_folder("release")


@pytest.fixture(scope="session")
def account(folder):
    with running_shed(folder) as shed, running_pulsar(folder / "pulsar") as jobs, ThreadPoolExecutor(1) as meanwhile:
        revision = meanwhile.submit(publish, shed, folder)
        with running_galaxy(folder, shed_url=shed.url, settings={"job_config": jobs, **conda_settings()}) as galaxy:
            install(galaxy, shed, revision.result())
            yield galaxy


def conda_settings():
    """On request, Galaxy resolves the requirements with this conda, as docs/publishing.rst describes."""
    prefix = os.environ.get("CPGKIT_CONDA")
    return {"dependency_resolvers": [{"type": "conda"}], "conda_prefix": prefix} if prefix else {}
