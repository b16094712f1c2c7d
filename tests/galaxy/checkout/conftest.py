"""One Galaxy, with the checkout's tools, for all the tests in this folder."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from bioblend.galaxy import GalaxyInstance

from harness.galaxy import running_galaxy
from harness.history import History
from harness.paths import WORKFLOWS, WRAPPERS, fresh_folder
from harness.planemo import planemo_test


@pytest.fixture(scope="session")
def folder():
    """Logs, planemo's reports and screenshots."""
    return fresh_folder("test")


@pytest.fixture(scope="session")
def account(folder):
    with running_galaxy(folder, settings={"cleanup_job": "never"}) as account:  # tests read the jobs' files
        yield account


@pytest.fixture(scope="session")
def galaxy(account):
    return GalaxyInstance(account.url, account.key)


@pytest.fixture
def history(account, request):
    return History(account, request.node.name)


@pytest.fixture(scope="session")
def tool_results(account, folder):
    """planemo's results for every wrapper, by command. A test mostly waits, so three run at a time."""
    by_command = {}
    with ThreadPoolExecutor(3) as pool:
        for results in pool.map(lambda start: planemo_test(account, WRAPPERS[start::3], folder), range(3)):
            for result in results:
                by_command.setdefault(result["data"]["tool_id"].removeprefix("cpgkit_"), []).append(result)
    return by_command


@pytest.fixture(scope="session")
def workflow_results(account, folder):
    """The same for every workflow, by its folder's name."""
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda path: planemo_test(account, [path], folder), WORKFLOWS.values())
        return dict(zip(WORKFLOWS, results, strict=True))
