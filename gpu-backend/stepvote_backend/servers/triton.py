"""Starts Triton on the model repository, and takes it down again with this process."""

import ctypes
import http.client
import json
import os
import signal
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

import psutil
from pydantic import BaseModel

from stepvote_backend.console import announce_ready, say
from stepvote_backend.errors import StartError
from stepvote_backend.servers.triton_install import Install, find_install
from stepvote_backend.settings import Settings

LAUNCH_VARIABLE = "STEPVOTE_BACKEND_LAUNCH"

_REPOSITORY = Path(__file__).resolve().parents[2] / "model_repository"
_EVERY_API = (
    "health,metadata,inference,shared-memory,model-config,model-repository,statistics,trace,logging"
)
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


class Launch(BaseModel):
    """The settings passed to the model inside Triton, as JSON in `LAUNCH_VARIABLE`."""

    settings: Settings
    stderr: int
    report: Path
    """Where the model writes its name and device, or why it could not load."""


def serve(settings: Settings, host: str, port: int, token: str) -> None:
    """Serves until interrupted."""
    with tempfile.TemporaryDirectory(prefix="stepvote_") as folder:
        scratch = Path(folder)
        install = find_install(scratch, host)
        launch = Launch(settings=settings, stderr=os.dup(2), report=scratch / "report.json")
        with _running(install, launch, scratch, _options(host, port, token)) as triton:
            log = _Log(triton.stdout or [])
            while not _is_ready(host, port, token):
                if not _is_alive(triton):
                    raise StartError(_read(launch.report).get("error") or log.failure())
                time.sleep(0.1)
            log.started.set()
            announce_ready(host, port, **_read(launch.report))
            while _is_alive(triton):
                time.sleep(1)
            raise StartError(log.failure())


def _options(host: str, port: int, token: str) -> list[str]:
    return [
        "--disable-auto-complete-config",
        f"--http-address={f'ipv6:{host}' if ':' in host else host}",
        f"--http-port={port}",
        f"--http-restricted-api={_EVERY_API}:Authorization=Bearer {token}",
        "--allow-grpc=false",
        "--allow-metrics=false",
        "--log-info=false",
        "--log-warning=false",
        # Only strings pass through Triton, so its memory pools would sit empty.
        "--pinned-memory-pool-byte-size=0",
        "--cuda-memory-pool-byte-size=0:0",
    ]


@contextmanager
def _running(
    install: Install, launch: Launch, scratch: Path, options: list[str]
) -> Iterator[subprocess.Popen[str]]:
    # Triton hands this path to a shell unquoted, so it must hold no space.
    repository = scratch / "models"
    repository.symlink_to(_REPOSITORY)
    libc = ctypes.CDLL(None)
    # The stub, Triton's Python process, becomes our child if Triton dies, so we can reap it.
    libc.prctl(_PR_SET_CHILD_SUBREAPER, 1)
    triton = subprocess.Popen(
        [
            install.binary,
            f"--model-repository={repository}",
            f"--backend-directory={install.backends}",
            f"--backend-config=python,shm-region-prefix-name={scratch.name}_",
            *options,
        ],
        env={**os.environ, **install.environment, LAUNCH_VARIABLE: launch.model_dump_json()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        pass_fds=[launch.stderr],
        start_new_session=True,
        # If this process is killed outright, the kernel ends Triton, and its stub follows.
        preexec_fn=lambda: libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
    )
    try:
        yield triton
    finally:
        # Triton's own shutdown waits for a model that is loading, which can take minutes.
        with suppress(ProcessLookupError):
            os.killpg(triton.pid, signal.SIGKILL)
        triton.wait()
        with suppress(ChildProcessError):
            while os.waitpid(-triton.pid, 0):
                pass
        for region in Path("/dev/shm").glob(f"{scratch.name}_*"):
            region.unlink(missing_ok=True)


def _is_alive(triton: subprocess.Popen[str]) -> bool:
    """Triton waits for ever on a stub that has died, so the stub is watched too."""
    try:
        stubs = psutil.Process(triton.pid).children()
        return triton.poll() is None and all(s.status() != psutil.STATUS_ZOMBIE for s in stubs)
    except psutil.NoSuchProcess:
        return triton.poll() is None


def _is_ready(host: str, port: int, token: str) -> bool:
    try:
        with closing(http.client.HTTPConnection(host, port, timeout=2)) as connection:
            headers = {"Authorization": f"Bearer {token}"}
            connection.request("GET", "/v2/models/prm/ready", headers=headers)
            return connection.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False


def _read(report: Path) -> dict[str, str]:
    return dict(json.loads(report.read_bytes())) if report.exists() else {}


class _Log:
    """Holds back Triton's start-up output, which is noise unless the start fails."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.started = Event()
        self._held: deque[str] = deque(maxlen=5)
        self._reader = Thread(target=self._follow, args=[lines], daemon=True)
        self._reader.start()

    def failure(self) -> str:
        self._reader.join(timeout=1)
        held = [] if self.started.is_set() else self._held
        return "\n".join(["Triton or its model process stopped. Did memory run out?", *held])

    def _follow(self, lines: Iterable[str]) -> None:
        for line in lines:
            (say if self.started.is_set() else self._held.append)(line.rstrip())
