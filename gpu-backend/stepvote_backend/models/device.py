"""Finds the device to run on, and how much memory it has free."""

import os
from dataclasses import dataclass
from pathlib import Path

import psutil
import torch

from stepvote_backend.errors import StartError

GB = 10**9

# The oldest driver series for each major version of CUDA.
_DRIVERS = {"12": 525, "13": 580}
# What PyTorch says on a machine that has no GPU to offer. Any other failure hides one.
_NO_GPU = ("Found no NVIDIA driver", "No CUDA GPUs are available", "stub library")

# For cgroup v2 and v1: the folder, the limit's file, the usage's, and the prefix in memory.stat.
_CGROUPS = {
    "": ("sys/fs/cgroup", "memory.max", "memory.current", ""),
    "memory": ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


@dataclass(frozen=True)
class Device:
    type: str
    dtype: torch.dtype
    free_bytes: int
    max_batch_tokens: int
    """Enough to keep the device busy, and few enough that a passed deadline is noticed soon."""
    working_bytes: int
    """Reserved for activations."""
    max_cache_bytes: int
    runs_fp8: bool = True
    """A CPU does, by emulation."""

    @property
    def has_fast_path(self) -> bool:
        """Only GPUs from Ampere on are given bfloat16, and Triton's compiler needs one of them."""
        return self.dtype == torch.bfloat16


def best_device() -> Device:
    """Raises `StartError` when there is a GPU that PyTorch cannot use."""
    if not torch.cuda.is_available():
        _refuse_unusable_gpu()
        return Device("cpu", torch.float32, free_host_memory(), 512, GB, GB // 2)
    has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    dtype = torch.bfloat16 if has_bf16 else torch.float32
    free, _ = torch.cuda.mem_get_info()
    has_fp8 = torch.cuda.get_device_capability() >= (8, 9)
    return Device("cuda", dtype, free, 4096, 2 * GB, max_cache_bytes=free, runs_fp8=has_fp8)


def _refuse_unusable_gpu() -> None:
    """PyTorch only warns of one, and the operator would get the starter on a CPU."""
    cuda = torch.version.cuda
    if cuda is None or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return
    try:
        torch.cuda.init()
    except RuntimeError as error:
        cause = str(error).partition(". ")[0]
        if any(words in str(error) for words in _NO_GPU):
            return
        series = _DRIVERS.get(cuda.partition(".")[0])
        driver = f"NVIDIA driver {series} or later" if series else "a driver for that version"
        raise StartError(
            f"The GPU cannot be used: {cause}. This PyTorch is built for CUDA {cuda}, which needs "
            f"{driver}; nvidia-smi shows yours. To run on the CPU, set CUDA_VISIBLE_DEVICES=-1."
        ) from None


def free_host_memory(root: Path = Path("/")) -> int:
    """The machine's free memory, or what is left under a container's limit if that is less."""
    free: list[int | None] = [psutil.virtual_memory().available]
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controller, group = line.split(":", 2)
        if controller in _CGROUPS:
            mount, *files = _CGROUPS[controller]
            own = Path(group.lstrip("/"))
            # A limit may be on any ancestor, and a container may see only the innermost.
            free += (_room_in(root / mount / folder, *files) for folder in (own, *own.parents))
    return min(room for room in free if room is not None)


def _room_in(group: Path, limit_file: str, usage_file: str, prefix: str) -> int | None:
    try:
        limit, usage = (int((group / name).read_text()) for name in (limit_file, usage_file))
        stat = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
    except (OSError, ValueError):
        # It has no memory controller, or its limit is "max".
        return None
    # Cached files, such as a model that was just downloaded, give way when memory is needed.
    cached = sum(int(stat.get(prefix + kind, 0)) for kind in ("active_file", "inactive_file"))
    return max(0, limit - usage + cached)
