"""One run, from its rows to the saved model."""

import math
import time
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import datasets  # type: ignore[import-untyped]
import torch
from huggingface_hub.utils.tqdm import enable_progress_bars
from transformers import PrinterCallback, TrainerCallback, TrainerState
from transformers.trainer_utils import PREFIX_CHECKPOINT_DIR
from transformers.utils import logging as transformers_logging

from stepvote_backend.console import say
from stepvote_backend.models.device import Device, best_device
from stepvote_backend.models.memory import context_of
from stepvote_backend.models.weights import load_tokenizer
from stepvote_backend.training.folder import Folder, step_of
from stepvote_backend.training.generative import Dpo, Sft
from stepvote_backend.training.model import load_trainable, resolve_initial_checkpoint, save_merged
from stepvote_backend.training.prm import Prm
from stepvote_backend.training.recipes import RECIPES, Run, TrainError
from stepvote_backend.training.result import Result
from stepvote_backend.training.rows import Row, split_rows
from stepvote_backend.training.stage import Stage

STAGES: dict[str, type[Prm | Sft | Dpo]] = {"prm": Prm, "sft": Sft, "dpo": Dpo}
CHECKPOINTS_PER_RUN = 10


def fit(run: Run, rows: dict[int, Row], folder: Folder) -> Result:
    _silence_libraries()
    initial = resolve_initial_checkpoint(run)
    tokenizer = load_tokenizer(initial)
    stage: Stage = STAGES[run.stage](run, tokenizer, context_of(initial.config))
    split = split_rows(rows, stage.example, run)
    say(str(split.rows))

    device = best_device()
    say(f"Loading {run.model} on {device.type}.")
    model = load_trainable(initial, run, device)
    arguments = training_arguments(run, len(split.training), device, folder.work)
    trainer = stage.trainer(model, split, arguments)
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(Progress(folder))
    if checkpoint := folder.last_checkpoint():
        say(f"Resuming after step {step_of(checkpoint)}.")
    try:
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    except torch.OutOfMemoryError:
        advice = "leave out --full" if run.full else "pass a smaller --model"
        raise TrainError(f"Memory ran out. Lower --max-tokens, or {advice}.") from None

    losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
    say("Validating and saving.")
    result = Result(
        rows=split.rows,
        steps=trainer.state.global_step,
        first_loss=losses[0],
        last_loss=losses[-1],
        validation=stage.validation_metrics(trainer.evaluate()) if split.validation else None,
    )
    folder.finish(partial(save_merged, model, tokenizer, initial, device), result)
    return result


def training_arguments(run: Run, rows: int, device: Device, work: Path) -> dict[str, Any]:
    """The `TrainingArguments` that all stages share, with VersaPRM's schedule."""
    on_gpu = device.type == "cuda"
    # One row keeps a CPU busy, and needs no padding.
    micro_batch_size = (
        math.gcd(run.batch_size, RECIPES[run.stage].micro_batch_size) if on_gpu else 1
    )
    steps = run.max_steps or math.ceil(run.epochs * math.ceil(rows / run.batch_size))
    return {
        "output_dir": str(work),
        "seed": run.seed,
        "max_steps": steps,
        "per_device_train_batch_size": micro_batch_size,
        "per_device_eval_batch_size": micro_batch_size,
        "gradient_accumulation_steps": run.batch_size // micro_batch_size,
        "learning_rate": run.learning_rate,
        "lr_scheduler_type": "cosine",
        # Rounded down: warm-up starts at a rate of 0, so a run of one step would learn nothing.
        "warmup_steps": steps // 10,
        "weight_decay": 0.01,
        "use_cpu": not on_gpu,
        "bf16": device.dtype == torch.bfloat16,
        "activation_checkpointing": on_gpu,
        "save_steps": math.ceil(steps / CHECKPOINTS_PER_RUN),
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "disable_tqdm": True,
        "report_to": "none",
    }


class Progress(TrainerCallback):
    """Logs each optimiser step, stops a diverged run, and commits each checkpoint."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def on_train_begin(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        self._first_step, self._began = state.global_step, time.monotonic()

    def on_log(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        entry, step = state.log_history[-1], state.global_step
        if "loss" not in entry:
            return
        if not math.isfinite(entry["loss"] + entry["grad_norm"]):
            raise TrainError(f"Training diverged at step {step}. Lower --learning-rate.")
        seconds_per_step = (time.monotonic() - self._began) / (step - self._first_step)
        left = timedelta(seconds=round(seconds_per_step * (state.max_steps - step)))
        say(f"Step {step} of {state.max_steps}: loss {entry['loss']:.3f}, {left} left")

    def on_step_end(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        # Resumed from its last step, the Trainer would take one step more.
        if state.global_step == state.max_steps:
            control.should_save = False

    def on_save(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        written = self._folder.work / f"{PREFIX_CHECKPOINT_DIR}-{state.global_step}"
        self._folder.commit_checkpoint(written, state.global_step)


def _silence_libraries() -> None:
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    datasets.disable_progress_bars()
    # Downloads take minutes, so their progress bars stay on.
    enable_progress_bars()
