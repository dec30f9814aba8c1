"""Records agents that are kept outside the project, each under its real framework.

Their folder has `serve.py`, which plays the model from a case's `replies.json`, `env.sh`, which points the
clients at it, and a folder for each case with an `app.py`, or a web service in `svc.py`.
"""

from __future__ import annotations

import contextlib
import importlib.util
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.evidence.cases import Case
from benchmarks.evidence.outside_facts import AGENTS
from benchmarks.evidence.runs import clean_environment

_WRITTEN_PORT = "8411"
_PACKAGES = ("agentlog", "agentlog_instrumentors", "agentlog_exporters")
_SERVICE_CALL = """
import fastapi.testclient, svc
client = fastapi.testclient.TestClient(svc.app, raise_server_exceptions=False)
client.post("/triage", json={"text": "charged twice"})
"""


def record_all(source: Path, venvs: Path | None, folder: Path, only: Sequence[str] | None) -> dict[str, Case]:
    names = [name for name in AGENTS if name in (only or [name]) and (source / _case_folder(name)).is_dir()]
    if not names:
        raise SystemExit(f"{source} holds none of the cases in outside_facts.py")
    pythons = {name: _python_with(AGENTS[name].package, venvs) for name in names}
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: _record(name, source, pythons[name], folder / name), names))
    return {name: AGENTS[name].case for name in names}


def _record(name: str, source: Path, python: Path, folder: Path) -> None:
    """A folder that holds a finished run is left as it is."""
    if (folder / "stderr.txt").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    port = _free_port()
    for file in (source / "serve.py", source / "env.sh", *(source / _case_folder(name)).glob("*.*")):
        (folder / file.name).write_text(file.read_text().replace(_WRITTEN_PORT, str(port)))
    if not (folder / "app.py").exists():
        (folder / "app.py").write_text(_SERVICE_CALL)
    environment = clean_environment() | {"PYTHONPATH": str(_agentlog_alone(folder / ".packages"))}
    command = [
        "bash",
        "-c",
        '. ./env.sh && exec "$@"',
        "-",
        python,
        "-m",
        "agentlog",
        "run",
        "--",
        python,
        "app.py",
    ]
    with _model_server(folder, port):
        done = [
            subprocess.run(
                [*command, *arguments],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=600,
            )
            for arguments in AGENTS[name].runs
        ]
    (folder / "stderr.txt").write_text("".join(run.stderr for run in done))


def _python_with(package: str, venvs: Path | None) -> Path:
    if any(Path(place, package).is_dir() for place in sys.path if place.endswith("site-packages")):
        return Path(sys.executable)
    found = sorted(venvs.absolute().glob(f"*/lib/*/site-packages/{package}")) if venvs else []
    if not found:
        raise SystemExit(f"no virtualenv has {package}; give --venvs a folder with one that does")
    return venvs.absolute() / found[0].relative_to(venvs.absolute()).parts[0] / "bin" / "python"


def _agentlog_alone(folder: Path) -> Path:
    """Links to the agentlog under test, without its dependencies, which the framework's virtualenv has."""
    folder.mkdir()
    for package in _PACKAGES:
        (folder / package).symlink_to(Path(importlib.util.find_spec(package).origin).parent)
    for metadata in Path(sysconfig.get_path("purelib")).glob("agentlog_otel-*.dist-info"):
        (folder / metadata.name).symlink_to(metadata)
    return folder


@contextlib.contextmanager
def _model_server(folder: Path, port: int) -> Iterator[None]:
    with subprocess.Popen([sys.executable, "serve.py"], cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _is_listening(port):
                time.sleep(0.05)
            yield
        finally:
            server.kill()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _case_folder(name: str) -> str:
    return name.partition(".")[0]
