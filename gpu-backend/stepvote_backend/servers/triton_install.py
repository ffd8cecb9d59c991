"""Finds a Triton server that can run this environment's Python."""

import importlib.util
import ipaddress
import os
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from stepvote_backend.errors import StartError

_NVIDIA_IMAGE = Path("/opt/tritonserver")


@dataclass(frozen=True)
class Install:
    binary: Path
    backends: Path
    environment: dict[str, str]


def find_install(scratch: Path, address: str) -> Install:
    """The server in NVIDIA's PyTriton wheel, or else the one in NVIDIA's Docker image.

    `address` is the IP address that it will listen on.
    """
    wheel = importlib.util.find_spec("pytriton")
    if wheel and wheel.origin:
        if not ipaddress.ip_address(address).is_loopback:
            raise StartError(
                "The Triton in PyTriton's wheel has known security flaws, so it listens only on "
                "loopback. Use the embedded server, or Triton from the Dockerfile."
            )
        root = Path(wheel.origin).parent / "tritonserver"
        # The Python backend adopts the environment whose interpreter comes first on the PATH.
        # It is linked, because there PyTorch cannot be imported from a path that is not ASCII.
        python = scratch / "python"
        python.symlink_to(sys.prefix)
        environment = _prepend("PATH", python / "bin")
        environment |= _prepend("LD_LIBRARY_PATH", _libpython_folder())
        return Install(root / "bin/tritonserver", _link_backend(root, scratch), environment)
    if _NVIDIA_IMAGE.is_dir():
        return Install(_NVIDIA_IMAGE / "bin/tritonserver", _NVIDIA_IMAGE / "backends", {})
    raise StartError(
        "Triton is not installed. It needs Linux, Python 3.11 or 3.12, and "
        "requirements/triton.txt. Elsewhere, use the Dockerfile or the embedded server (`serve`)."
    )


def _link_backend(root: Path, scratch: Path) -> Path:
    """The wheel keeps a stub for each Python version apart from the backend that looks for it."""
    backend = scratch / "backends/python"
    backend.mkdir(parents=True)
    stubs = root / "python_backend_stubs" / sysconfig.get_python_version()
    for file in [*(root / "backends/python").iterdir(), *stubs.iterdir()]:
        (backend / file.name).symlink_to(file)
    return backend.parent


def _libpython_folder() -> Path:
    version = sysconfig.get_python_version()
    library = f"libpython{version}.so.1.0"
    for folder in (Path(sysconfig.get_config_var("LIBDIR")), Path(sys.base_prefix, "lib")):
        if (folder / library).exists():
            return folder
    raise StartError(
        f"Triton needs {library}, which this Python lacks. Install it (Debian and Ubuntu: "
        f"apt install libpython{version}), or use a Python built with --enable-shared."
    )


def _prepend(variable: str, folder: Path) -> dict[str, str]:
    return {variable: os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))}
