"""The papers' settings, and a run: one recipe with the user's changes."""

from dataclasses import dataclass


class TrainError(Exception):
    """The run cannot go on. The message names the cause and the fix."""


@dataclass(frozen=True)
class Recipe:
    summary: str
    model: str | None
    lora_learning_rate: float
    full_learning_rate: float
    batch_size: int
    max_tokens: int
    micro_batch_size: int
    """Rows per forward pass on a GPU. Gradient accumulation makes up `batch_size`."""


# R-PRM gives one rate for each stage. An adapter starts at zero and needs about ten times as
# much, or what it learns is lost to rounding when it is merged into bfloat16 weights.
RECIPES = {
    "prm": Recipe(
        summary="train a PRM on a step file, with VersaPRM's loss",
        model="UW-Madison-Lee-Lab/Llama-PRM800K",
        lora_learning_rate=1e-4,
        full_learning_rate=1.25e-6,
        batch_size=32,
        max_tokens=750,
        micro_batch_size=4,
    ),
    "sft": Recipe(
        summary="teach a chat model to write analyses of steps: R-PRM's first stage",
        model="Qwen/Qwen2.5-Math-7B-Instruct",
        lora_learning_rate=5e-5,
        full_learning_rate=5e-6,
        batch_size=128,
        max_tokens=4096,
        micro_batch_size=2,
    ),
    "dpo": Recipe(
        summary="teach the result of sft to prefer right verdicts: R-PRM's second stage",
        model=None,
        lora_learning_rate=5e-6,
        full_learning_rate=5e-7,
        batch_size=128,
        max_tokens=4096,
        micro_batch_size=1,
    ),
}


@dataclass(frozen=True)
class Run:
    """Every setting that affects the weights. Each field but `stage` is a command-line option."""

    stage: str
    model: str
    full: bool
    outcome_only: bool
    epochs: float
    learning_rate: float
    batch_size: int
    max_tokens: int
    max_steps: int | None
    validation: float
    seed: int
