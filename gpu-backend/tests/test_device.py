import shutil
import subprocess

import pytest
import torch

from stepvote_backend.models.device import GB, free_host_memory
from tests.backend import launch, linux_only

# All that CUDA's runtime asks of a driver before it finds that it is too old.
OLD_DRIVER = """
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = 12040; return 0; }
"""


@linux_only
@pytest.mark.skipif(not (torch.version.cuda and shutil.which("cc")), reason="needs a C compiler")
def test_a_driver_too_old_for_pytorch_stops_the_start_unless_the_cpu_is_chosen(tmp_path):
    compile = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(compile, input=OLD_DRIVER, text=True, check=True)
    driver = {"LD_LIBRARY_PATH": str(tmp_path)}
    with launch("serve", **driver, CUDA_VISIBLE_DEVICES="0") as process:
        assert process.wait(60) == 1
        message = process.stderr.read().splitlines()[-1]
    assert "too old (found version 12040)" in message
    assert "needs NVIDIA driver 580 or later" in message

    with launch("serve", **driver, CUDA_VISIBLE_DEVICES="-1") as process:
        assert '"device": "cpu"' in process.stdout.readline()


def v2(folder, limit, usage=0, cached=0):
    stat = f"anon 1\nactive_file {cached // 2}\ninactive_file {cached // 2}\n"
    files = {"memory.max": limit, "memory.current": usage, "memory.stat": stat}
    return {f"sys/fs/cgroup/{folder}/{name}": value for name, value in files.items()}


V1 = {
    "sys/fs/cgroup/memory/memory.limit_in_bytes": 4 * GB,
    "sys/fs/cgroup/memory/memory.usage_in_bytes": 3 * GB,
    "sys/fs/cgroup/memory/memory.stat": f"inactive_file 0\ntotal_inactive_file {GB}\n",
}


@pytest.mark.parametrize(
    ("membership", "files", "free"),
    [
        ("0::/", v2("", 4 * GB, usage=GB), 3 * GB),
        ("0::/", v2("", 4 * GB, usage=4 * GB, cached=2 * GB), 2 * GB),
        ("0::/pod/box", v2("pod", GB) | v2("pod/box", "max"), GB),
        ("0::/", v2("", "max"), 64 * GB),
        ("0::/", v2("", 100 * GB), 64 * GB),
        ("5:cpu:/docker/abc\n4:memory:/docker/abc", V1, 2 * GB),
        (None, {}, 64 * GB),
    ],
)
def test_free_memory_is_what_a_containers_limit_leaves(
    tmp_path, monkeypatch, membership, files, free
):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("", (), {"available": 64 * GB}))
    for name, content in (files | ({"proc/self/cgroup": membership} if membership else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}".strip() + "\n")
    assert free_host_memory(tmp_path) == free
