"""Run a Galaxy with the checkout's tools and workflows until Ctrl-C. Its histories are kept for the next time."""

import argparse
import signal
import sys
from contextlib import suppress

from bioblend.galaxy import GalaxyInstance

from harness.account import EMAIL
from harness.galaxy import running_galaxy
from harness.history import import_workflow
from harness.paths import STATE, WORKFLOWS
from harness.processes import claim_port


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8080)
    port = parser.parse_args().port
    try:
        claim_port(port)
    except (OSError, OverflowError) as error:
        sys.exit(f"Port {port} cannot be used ({error}). Choose another, as in: make galaxy PORT=8090")

    folder = STATE / "personal"
    folder.mkdir(mode=0o700, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"Starting Galaxy, which takes about a minute. Its data and logs are in {folder}.", flush=True)
    with suppress(KeyboardInterrupt), running_galaxy(folder, port=port) as account:
        galaxy = GalaxyInstance(account.url, account.key)
        if not galaxy.workflows.get_workflows():
            for workflow in WORKFLOWS.values():
                import_workflow(galaxy, workflow)
        print(f"Open {account.url} and log in as {EMAIL}, password {account.password}. Ctrl-C stops it.", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
