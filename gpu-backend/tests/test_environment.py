"""The variables that libraries read once, checked in a new process for each entry point."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

DEFAULTS = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "USE_HUB_KERNELS": "NO",
    "GOMP_SPINCOUNT": "5000",
    "FASTOKENS_BPE_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
}

# Prints the environment as the first of these libraries would find it, and stops there.
PROBE = """
import json, os, runpy, sys

def report(event, arguments):
    if event == "import" and arguments[0].split(".")[0] in ("huggingface_hub", "torch"):
        print(json.dumps(dict(os.environ)), flush=True)
        os._exit(0)

sys.addaudithook(report)
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def environment_at_first_import(*command, **variables):
    inherited = {name: value for name, value in os.environ.items() if name not in DEFAULTS}
    output = subprocess.check_output(
        [sys.executable, "-c", PROBE, *command],
        cwd=Path(__file__).parents[1],
        env=inherited | {"STEPVOTE_BACKEND_TOKEN": "token"} | variables,
    )
    return json.loads(output)


@pytest.mark.parametrize(
    "command",
    [
        "stepvote_backend serve --port 0",
        "stepvote_backend.app",
        "stepvote_backend.training",
        "scripts.train_experiment",
        "scripts.bench_engine",
        "scripts.baseline_model",
    ],
)
def test_the_defaults_are_set_before_any_library_loads(command):
    found = environment_at_first_import(*command.split())
    assert {name: found.get(name) for name in DEFAULTS} == DEFAULTS


def test_a_users_own_setting_is_kept():
    found = environment_at_first_import("stepvote_backend.training", HF_HUB_DISABLE_TELEMETRY="0")
    assert found["HF_HUB_DISABLE_TELEMETRY"] == "0"


def test_training_sees_one_gpu_before_any_library_loads():
    found = environment_at_first_import("stepvote_backend.training", CUDA_VISIBLE_DEVICES="2,3")
    assert found["CUDA_VISIBLE_DEVICES"] == "2"
