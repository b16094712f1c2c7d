"""A local Tool Shed: start it, publish the checkout to it, and install from it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests
import yaml
from bioblend.galaxy import GalaxyInstance
from bioblend.toolshed import ToolShedInstance

from harness.account import EMAIL, Account
from harness.paths import ROOT
from harness.processes import claim_port, run, service

REPOSITORY: dict[str, Any] = yaml.safe_load((ROOT / ".shed.yml").read_text())


@contextmanager
def running_shed(folder: Path) -> Iterator[Account]:
    """An empty Tool Shed, with the account and the categories that .shed.yml names."""
    port, bootstrap_key = claim_port(), secrets.token_hex(16)
    url = f"http://127.0.0.1:{port}"
    settings = {
        "database_connection": f"sqlite:///{folder}/shed.sqlite?isolation_level=IMMEDIATE",
        "hgweb_config_dir": str(folder),
        "file_path": str(folder / "shed-files"),
        "new_file_path": str(folder),
        "tool_shed_url": url,
        "admin_users": EMAIL,
        "bootstrap_admin_api_key": bootstrap_key,
    }
    config = folder / "tool_shed.yml"
    config.write_text(yaml.safe_dump({"tool_shed": settings}))
    arguments = ["--factory", "tool_shed.webapp.fast_factory:factory", "--host", "127.0.0.1", "--port", port]
    with service("uvicorn", *arguments, log=folder / "shed.log", TOOL_SHED_CONFIG_FILE=config) as shed:
        shed.wait_for_answer(f"{url}/api/version")
        yield _prepare(url, bootstrap_key)


def publish(shed: Account, folder: Path) -> str:
    """Create the repository as a maintainer would. Returns its installable revision."""
    arguments = ["--shed_target", shed.url, "--shed_key", shed.key, ROOT]
    created = run("planemo", "shed_create", *arguments, folder=folder)
    if created.returncode:
        raise RuntimeError(f"The repository was not published:\n{created.stdout}")
    repositories = ToolShedInstance(shed.url).repositories
    [revision] = repositories.get_ordered_installable_revisions(REPOSITORY["name"], REPOSITORY["owner"])
    return revision


def install(galaxy: Account, shed: Account, revision: str) -> None:
    GalaxyInstance(galaxy.url, galaxy.key).toolshed.install_repository_revision(
        shed.url, REPOSITORY["name"], REPOSITORY["owner"], revision, new_tool_panel_section_label="Methylation"
    )


def _prepare(url: str, bootstrap_key: str) -> Account:
    admin, password = ToolShedInstance(url, bootstrap_key), secrets.token_hex(8)
    user = {"username": REPOSITORY["owner"], "email": EMAIL, "password": password}
    admin.make_post_request(f"{url}/api/users", user)
    for category in REPOSITORY["categories"]:
        admin.make_post_request(f"{url}/api/categories", {"name": category, "description": category})
    key = requests.get(f"{url}/api/authenticate/baseauth", auth=(EMAIL, password), timeout=60).json()["api_key"]
    return Account(url, key, password)
