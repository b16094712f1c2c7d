"""Start the servers' programs, wait for them, and always stop them."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import requests

from harness.paths import SERVER_BIN

START_LIMIT = 600  # seconds
RUN_LIMIT = 1500


@dataclass(frozen=True)
class Service:
    process: subprocess.Popen[bytes]
    log: Path

    def wait_for_line(self, text: str) -> None:
        self._wait_until(lambda: text.encode() in self.log.read_bytes())

    def wait_for_answer(self, url: str) -> None:
        self._wait_until(lambda: _answers(url))

    def _wait_until(self, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_LIMIT
        while self.process.poll() is None and time.monotonic() < deadline:
            if ready():
                return
            time.sleep(0.3)
        raise RuntimeError(f"The server did not start. {self.log} ends:\n{self.log.read_text()[-3000:]}")


@contextmanager
def service(program: str, *arguments: object, log: Path, **variables: object) -> Iterator[Service]:
    """Run a program of the servers' environment in the log's folder, until the block ends."""
    with log.open("wb") as stream:
        process = subprocess.Popen(
            [SERVER_BIN / program, *map(str, arguments)],
            cwd=log.parent,
            env=_environment(variables),
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
        )
    try:
        yield Service(process, log)
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        process.kill()
        process.wait()


def run(program: str, *arguments: object, folder: Path, **variables: object) -> subprocess.CompletedProcess[str]:
    """Run a program of the servers' environment to its end. ``stdout`` holds both of its streams."""
    return subprocess.run(
        [SERVER_BIN / program, *map(str, arguments)],
        cwd=folder,
        env=_environment(variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=RUN_LIMIT,
    )


def claim_port(port: int = 0) -> int:
    """A free port: any, or else this one. Trying it first means that we never talk to another server by mistake."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        return probe.getsockname()[1]


def _answers(url: str) -> bool:
    try:
        return requests.get(url, timeout=10).status_code < 500
    except requests.RequestException:
        return False


def _environment(variables: dict[str, object]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return {
        **inherited,
        "VIRTUAL_ENV": str(SERVER_BIN.parent),
        "PATH": f"{SERVER_BIN}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(Path(__file__).with_name("server_modules")),
        "no_proxy": "*",
        **{name: str(value) for name, value in variables.items()},
    }
