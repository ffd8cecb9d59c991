"""Runs that are stopped, repeated, or pointed at the wrong folder."""

import subprocess
import sys
from pathlib import Path

import pytest

from stepvote_backend.training.folder import Folder, lock_run_folder
from stepvote_backend.training.options import parse, run_of
from tests.test_training_support import (
    chat_rows,
    command,
    refusal,
    same_weights,
    step_rows,
    train,
    write,
)

pytest_plugins = ["tests.test_training_support"]

# Dies with no tidying, half way through writing the third checkpoint's optimiser.
KILLED_IN_MID_SAVE = """
import os, pathlib, runpy, torch
save = torch.save
def die(value, file):
    save(value, file)
    if pathlib.Path(file).match("checkpoint-3/optimizer.pt"):
        os.truncate(file, 100)
        os._exit(9)
torch.save = die
runpy.run_module("stepvote_backend.training", run_name="__main__")
"""


@pytest.fixture
def arguments(tmp_path, toy_folder):
    """Four steps over three batches, of which the last is short."""
    file = write(tmp_path, [a | b for a, b in zip(step_rows(6), chat_rows(6), strict=True)])
    options = [f"--model={toy_folder}", "--batch-size=2", "--max-steps=4", "--learning-rate=1e-3"]
    return lambda out, stage="prm": [stage, str(file), f"--out={tmp_path / out}", *options]


def interrupt(arguments, after_step):
    commit = Folder.commit_checkpoint

    def commit_then_stop(folder, written, step):
        commit(folder, written, step)
        if step == after_step:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Folder, "commit_checkpoint", commit_then_stop)
        assert command(*arguments)[0] == 130


def test_a_run_killed_in_mid_save_resumes_to_the_same_weights(arguments, tmp_path):
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_IN_MID_SAVE, *arguments("killed")],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
    )
    assert (killed.returncode, killed.stdout) == (9, ""), killed.stderr
    status, _, progress = command(*arguments("killed"))
    assert status == 0
    assert "Resuming after step 2." in progress
    assert "Step 2 of" not in progress

    train(*arguments("whole"))
    assert same_weights(tmp_path / "killed", tmp_path / "whole")


@pytest.mark.parametrize("stage", [["prm"], ["prm", "--full"], ["sft"], ["dpo"], ["dpo", "--full"]])
def test_a_run_stopped_within_and_between_epochs_ends_the_same(arguments, tmp_path, stage):
    stage, *weights = stage
    for step in (1, 3):
        interrupt([*arguments("stopped", stage), *weights], after_step=step)
    resumed, whole = (train(*arguments(out, stage), *weights) for out in ("stopped", "whole"))
    assert same_weights(tmp_path / "stopped", tmp_path / "whole")
    for figure in ("steps", "first_loss", "last_loss", "validation"):
        assert resumed[figure] == whole[figure]


def test_a_run_stopped_while_the_model_is_saved_takes_no_extra_step(arguments, monkeypatch):
    def fill_disk(*_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "finish", fill_disk)
        assert "No space left" in refusal(*arguments("out"))
    assert train(*arguments("out"))["steps"] == 4


def test_an_unfinished_run_refuses_other_settings_or_rows(arguments, tmp_path):
    interrupt(arguments("out"), after_step=1)
    assert "unfinished run in which seed was 0" in refusal(*arguments("out"), "--seed=1")
    write(tmp_path, step_rows(5))
    assert "the file had other rows" in refusal(*arguments("out"))
    assert (tmp_path / "out" / "unfinished" / "step-1").is_dir()


def test_a_finished_run_is_reported_again_and_never_overwritten(arguments, tmp_path):
    result = train(*arguments("out"))
    written = (tmp_path / "out" / "model.safetensors").stat().st_mtime_ns
    assert train(*arguments("out")) == result
    assert "a finished run in which full was False" in refusal(*arguments("out"), "--full")
    assert (tmp_path / "out" / "model.safetensors").stat().st_mtime_ns == written


def test_a_mistyped_model_can_be_corrected(arguments, tmp_path):
    assert "is not a folder" in refusal(*arguments("out"), f"--model={tmp_path / 'mistyped'}")
    assert train(*arguments("out"))["steps"] == 4


@pytest.mark.parametrize("out", [".", "rows.jsonl"])
def test_somebodys_other_folder_or_file_is_left_alone(arguments, tmp_path, out):
    assert "is not a training run's folder" in refusal(*arguments(out))
    assert [path.name for path in tmp_path.iterdir()] == ["rows.jsonl"]


def test_two_runs_cannot_share_a_folder(arguments, tmp_path):
    with lock_run_folder(tmp_path / "out", run_of(parse(arguments("out"))), "rows"):
        assert "Another run is training" in refusal(*arguments("out"))
