"""What a user does in a Galaxy history: add data, run tools and workflows, and read the results."""

import json
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, TypeAlias

import requests
from bioblend.galaxy import GalaxyInstance

from harness.account import Account
from harness.processes import RUN_LIMIT

#: A dataset or a collection, as Galaxy's API refers to one.
Item: TypeAlias = dict[str, str]

_ENDED = {"ok", "error", "failed", "deleted", "paused", "skipped"}


class JobFailed(Exception):
    """Holds the job's standard error."""


class History:
    def __init__(self, account: Account, name: str) -> None:
        self.galaxy = GalaxyInstance(account.url, account.key)
        self.id = self.galaxy.histories.create_history(name)["id"]

    def upload(self, path: Path) -> Item:
        """Send a file's content, and let Galaxy find its datatype."""
        targets = [{"destination": {"type": "hdas"}, "elements": [{"src": "files", "name": path.name, "ext": "auto"}]}]
        response = requests.post(
            f"{self.galaxy.url}/tools/fetch",
            data={"history_id": self.id, "targets": json.dumps(targets)},
            files={"files_0|file_data": (path.name, path.read_bytes())},
            headers={"x-api-key": str(self.galaxy.key)},
            timeout=RUN_LIMIT,
        )
        response.raise_for_status()
        self._wait_for_uploads()
        return {"src": "hda", "id": response.json()["outputs"][0]["id"]}

    def link(self, path: Path, datatype: str) -> Item:
        """Add a file of the server's machine without copying it."""
        return self.link_all([(path.name, path)], datatype)[0]

    def link_all(self, files: list[tuple[str, Path]], datatype: str) -> list[Item]:
        elements = [
            {"src": "path", "path": str(path.resolve()), "name": name, "ext": datatype, "link_data_only": True}
            for name, path in files
        ]
        request = {"history_id": self.id, "targets": [{"destination": {"type": "hdas"}, "elements": elements}]}
        datasets = self.galaxy.make_post_request(f"{self.galaxy.url}/tools/fetch", request)["outputs"]
        self._wait_for_uploads()
        return [{"src": "hda", "id": dataset["id"]} for dataset in datasets]

    def collect(self, datasets: Mapping[str, Item]) -> Item:
        """A list collection, with these identifiers."""
        elements = [{"name": name, **dataset} for name, dataset in datasets.items()]
        description = {"name": "samples", "collection_type": "list", "element_identifiers": elements}
        return {"src": "hdca", "id": self.galaxy.histories.create_dataset_collection(self.id, description)["id"]}

    def run(self, tool: str, inputs: Mapping[str, Any]) -> dict[str, Item]:
        """Run a tool to its end. Its outputs come by name; those of a run over a collection are collections."""
        started = self.galaxy.tools.run_tool(self.id, tool, dict(inputs))
        for job in started["jobs"]:
            self._wait_for_job(job["id"])
        datasets = {item["output_name"]: {"src": "hda", "id": item["id"]} for item in started["outputs"]}
        collections = started["output_collections"] + started["implicit_collections"]
        return datasets | {item["output_name"]: {"src": "hdca", "id": item["id"]} for item in collections}

    def invoke(self, workflow: Path, inputs: Mapping[str, Any], may_fail: Collection[str] = ()) -> dict[str, Any]:
        """Import a workflow and run it to its end. Returns the invocation, whose ``outputs`` come by label."""
        imported = import_workflow(self.galaxy, workflow)
        # As the run form does, take the installed version of each tool, and defaults for its new fields.
        started = self.galaxy.workflows.invoke_workflow(
            imported["id"],
            dict(inputs),
            history_id=self.id,
            inputs_by="name",
            require_exact_tool_versions=False,
            allow_tool_state_corrections=True,
        )
        return self.finished_invocation(started["id"], may_fail)

    def finished_invocation(self, invocation: str, may_fail: Collection[str] = ()) -> dict[str, Any]:
        """Wait for its jobs, of which only those of the tools in ``may_fail`` may do so."""
        invocations = self.galaxy.invocations
        _wait(lambda: invocations.show_invocation(invocation)["state"] not in ("new", "ready"), pause=1)
        for job in self.galaxy.jobs.get_jobs(invocation_id=invocation, limit=10_000):
            with suppress(JobFailed) if job["tool_id"] in may_fail else nullcontext():
                self._wait_for_job(job["id"])
        return invocations.show_invocation(invocation)

    def content(self, dataset: Item) -> bytes:
        return self.galaxy.datasets.download_dataset(dataset["id"])

    def _wait_for_uploads(self) -> None:
        for job in self.galaxy.jobs.get_jobs(history_id=self.id, limit=1):
            self._wait_for_job(job["id"])

    def _wait_for_job(self, job: str) -> None:
        _wait(lambda: self.galaxy.jobs.get_state(job) in _ENDED, pause=0.1)
        details = self.galaxy.jobs.show_job(job, full_details=True)
        if details["state"] != "ok":
            raise JobFailed(f"{details['tool_id']} is in state {details['state']}: {details['stderr']}")


def import_workflow(galaxy: GalaxyInstance, workflow: Path) -> dict[str, Any]:
    return galaxy.workflows.import_workflow_dict({"yaml_content": workflow.read_text()})


def _wait(done: Callable[[], bool], pause: float) -> None:
    """Each question takes the server's time from the job, so a long job is asked after less often."""
    start = time.monotonic()
    while not done():
        waited = time.monotonic() - start
        if waited > RUN_LIMIT:
            raise TimeoutError(f"Galaxy did not finish in {RUN_LIMIT} s.")
        time.sleep(max(pause, waited / 30))
