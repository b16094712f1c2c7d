"""Configure, start and stop a Galaxy."""

import secrets
import shlex
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import yaml

from cpgkit.cli.main import COMMANDS
from harness.account import EMAIL, Account, admin_account
from harness.paths import JOBS_BIN, SERVER_BIN, TEST_DATA, TOOLS, WRAPPERS
from harness.pins import conda_pins
from harness.processes import claim_port, service

SLOTS = 2

LOCAL_JOBS: dict[str, Any] = {
    "runners": {"local": {"load": "galaxy.jobs.runners.local:LocalJobRunner", "workers": 3}},
    "execution": {"default": "local", "environments": {"local": {"runner": "local", "local_slots": SLOTS}}},
}

# Without this worker, each job would load Galaxy's code anew to set its metadata.
_WORKER = (
    "--app galaxy.celery worker --pool threads --concurrency 2 --queues celery,galaxy.internal,galaxy.external "
    "--loglevel INFO --without-mingle --without-gossip --without-heartbeat"
)

_OFFLINE = {
    "biotools_use_api": False,
    "conda_auto_init": False,
    "conda_auto_install": False,
    "enable_mulled_containers": False,
    "involucro_auto_init": False,
    "tool_training_recommendations": False,
    "visualizations_visible": False,
}


@contextmanager
def running_galaxy(
    folder: Path, *, port: int = 0, shed_url: str | None = None, settings: Mapping[str, Any] = {}
) -> Iterator[Account]:
    """A Galaxy with the checkout's tools, or, given a Tool Shed, one that knows nothing of the checkout."""
    address = f"127.0.0.1:{claim_port(port)}"
    url, bootstrap_key = f"http://{address}", secrets.token_hex(16)
    config = folder / "galaxy.yml"
    own = {"galaxy_infrastructure_url": url, "bootstrap_admin_api_key": bootstrap_key, "admin_users": EMAIL}
    config.write_text(yaml.safe_dump({"galaxy": _storage(folder) | _tools(folder, shed_url) | own | dict(settings)}))

    with service("galaxy-web", "--config", config, "--bind", address, log=folder / "galaxy.log") as web:
        web.wait_for_line("Galaxy app startup finished")  # the databases exist, though it does not answer yet
        with service("celery", *_WORKER.split(), log=folder / "celery.log", GALAXY_CONFIG_FILE=config) as worker:
            worker.wait_for_line(" ready.")
            web.wait_for_answer(f"{url}/api/version")
            yield admin_account(url, bootstrap_key, folder)


def _storage(folder: Path) -> dict[str, Any]:
    return {
        "data_dir": str(folder / "data"),
        "managed_config_dir": str(folder / "config"),
        "tool_data_path": str(folder / "tool-data"),
        "database_connection": _database(folder / "galaxy.sqlite"),
        "amqp_internal_connection": "sqlalchemy+" + _database(folder / "queue.sqlite"),
        "enable_celery_tasks": True,
        "metadata_strategy": "directory_celery",
        "job_config": LOCAL_JOBS,
        "job_handler_monitor_sleep": 0.2,
        "job_runner_monitor_sleep": 0.2,
        "workflow_monitor_sleep": 0.2,
        "log_level": "INFO",
        "allow_path_paste": True,  # the admin may link files instead of uploading them
        **_OFFLINE,
    }


def _database(path: Path) -> str:
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")  # so that readers do not lock the writers out
    return f"sqlite:///{path}?isolation_level=IMMEDIATE&timeout=60"


def _tools(folder: Path, shed_url: str | None) -> dict[str, Any]:
    [bundled] = SERVER_BIN.parent.glob("lib/*/site-packages/galaxy/tools")
    toolbox = (
        _section("Get Data", [bundled / "bundled" / "data_source" / "upload.xml"])
        + _section("Collection Operations", [bundled / "merge_collection.xml"])
        + _section("cpgkit", [] if shed_url else sorted(WRAPPERS, key=_order_of_use))
    )
    shed = f'<tool_shed name="local" url="{shed_url}"/>' if shed_url else ""
    settings = {
        "tool_config_file": _write(folder / "tool_conf.xml", f"<toolbox>{toolbox}</toolbox>"),
        "tool_sheds_config_file": _write(folder / "tool_sheds.xml", f"<tool_sheds>{shed}</tool_sheds>"),
        "tool_data_table_config_path": _genome_table(folder),
        "toolbox_auto_sort": False,
        "display_builtin_converters": False,
        "tool_dependency_dir": _dependencies(folder / "dependencies"),
        "dependency_resolvers": [{"type": "galaxy_packages"}],
    }
    return settings if shed_url else settings | {"tool_test_data_directories": str(TEST_DATA)}


def _order_of_use(wrapper: Path) -> int:
    return list(COMMANDS).index(ElementTree.parse(wrapper).getroot().attrib["id"].removeprefix("cpgkit_"))


def _section(name: str, tools: list[Path]) -> str:
    entries = "".join(f"<tool file={quoteattr(str(tool))}/>" for tool in tools)
    return f'<section id="{name.lower().replace(" ", "_")}" name="{name}">{entries}</section>'


def _genome_table(folder: Path) -> str:
    """The server's one built-in genome: a copy of the one that the wrappers' tests name."""
    (folder / "test-data").mkdir(exist_ok=True)
    for name in ("all_fasta.loc", "genome.fa.gz"):
        shutil.copy(TEST_DATA / name, folder / "test-data")
    return str(shutil.copy(TOOLS / "tool_data_table_conf.xml.test", folder / "tool_data_tables.xml"))


def _dependencies(folder: Path) -> str:
    """Resolve each requirement to the jobs' environment, which holds them all."""
    for name, version in conda_pins().items():
        _write(folder / name / version / "env.sh", f'export PATH={shlex.quote(str(JOBS_BIN))}:"$PATH"\n')
    return str(folder)


def _write(path: Path, text: str) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)
