"""Starting and stopping, as the CLI sees them."""

import shutil
import signal
import socket
import sys
from pathlib import Path

import psutil
import pytest

from tests import references
from tests.backend import SERVERS, Client, launch, linux_only
from tests.support import CANDIDATES, QUESTION, close_to, needs_cuda, tiny_model

CALL = {"question": QUESTION, "candidates": CANDIDATES}


def assert_fails_with(process, message):
    assert process.wait(60) == 1
    errors = process.stderr.read()
    assert message in errors
    assert len(errors.splitlines()) == 1
    assert process.stdout.read() == ""


def assert_stops_cleanly(process, stop):
    family = psutil.Process(process.pid).children(recursive=True)
    stop()
    assert process.wait(10) == 0
    assert [member for member in family if member.is_running()] == []
    assert process.stdout.read() == ""


@pytest.mark.parametrize("server", SERVERS)
def test_the_default_without_a_gpu_is_the_starter_and_it_starts_offline(server, smol, tokenizer):
    expected = [references.starter(smol, tokenizer, QUESTION, steps) for steps in CANDIDATES]
    with launch(server, CUDA_VISIBLE_DEVICES="", HF_HUB_OFFLINE="1") as process:
        backend = Client(process)
        scores = backend.score(CALL)["scores"]
        assert_stops_cleanly(process, process.stdin.close)
        assert process.stderr.read().splitlines() == [
            "No CUDA GPU was found, so the model is the starter, which is no PRM.",
            "Loading starter on cpu, in the starter format.",
        ]
    assert backend.ready["name"] == "starter"
    assert scores == close_to(expected, 1e-3)
    right, wrong = scores[0][1], scores[1][1]
    assert right > wrong


@needs_cuda
def test_a_gpu_is_used_when_there_is_one(tiny_folder, tokenizer):
    model = tiny_model()
    expected = [references.versaprm(model, tokenizer, QUESTION, steps) for steps in CANDIDATES]
    with launch("serve", "--model", tiny_folder) as process:
        backend = Client(process)
        assert backend.ready["device"] == "cuda"
        assert backend.score(CALL)["scores"] == close_to(expected, 0.03)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("server", SERVERS)
def test_ctrl_c_while_the_model_loads_leaves_nothing_behind(server, tmp_path):
    regions = Path("/dev/shm")
    with launch(server, CUDA_VISIBLE_DEVICES="", TMPDIR=str(tmp_path)) as process:
        process.stderr.readline()
        ours = [folder.name for folder in tmp_path.glob("stepvote_*")]
        assert_stops_cleanly(process, lambda: process.send_signal(signal.SIGINT))
        assert "Traceback" not in process.stderr.read()
    for name in ours:
        assert not (tmp_path / name).exists()
        assert not list(regions.glob(f"{name}*"))


@pytest.mark.parametrize("server", SERVERS)
def test_a_port_in_use_is_reported_in_one_line(server):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        with launch(server, "--port", port) as process:
            assert_fails_with(process, f"Port {port} is in use")


@linux_only
def test_tritons_port_stays_claimed_while_the_model_loads():
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    with launch("triton", "--port", str(address[1]), CUDA_VISIBLE_DEVICES="") as process:
        process.stderr.readline()
        with socket.socket() as other, pytest.raises(OSError, match="in use"):
            other.bind(address)


@linux_only
def test_pytritons_old_server_is_refused_any_address_but_loopback():
    with launch("triton", "--host", "0.0.0.0") as process:
        assert_fails_with(process, "listens only on loopback")


def test_it_will_not_start_without_a_secret():
    with launch("serve", STEPVOTE_BACKEND_TOKEN="") as process:
        assert_fails_with(process, "Set STEPVOTE_BACKEND_TOKEN")


@linux_only
def test_it_ends_when_tritons_model_process_is_killed(tmp_path, monkeypatch):
    """Run from a folder whose name Triton itself cannot take."""
    home = tmp_path / "josé's code"
    for part in ("stepvote_backend", "model_repository"):
        shutil.copytree(Path(__file__).parents[1] / part, home / part)
    (home / ".venv").symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", home / ".venv/bin/python")
    with launch("triton", cwd=home, CUDA_VISIBLE_DEVICES="") as process:
        Client(process)
        [triton] = psutil.Process(process.pid).children()
        [stub] = triton.children()
        stub.kill()
        assert process.wait(30) == 1
        assert "model process stopped" in process.stderr.read()
        assert not triton.is_running()


@linux_only
def test_a_failure_inside_triton_is_reported_in_one_line(tmp_path):
    with launch("triton", "--model", tmp_path) as process:
        assert_fails_with(process, "has no config.json")
