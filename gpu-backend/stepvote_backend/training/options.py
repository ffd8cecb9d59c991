"""The command's options, with each stage's recipe as their defaults."""

import argparse
import math
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import NoReturn

from stepvote_backend.training.recipes import RECIPES, Recipe, Run, TrainError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise TrainError(f"{message}\nSee: {self.prog} --help")


def parse(argv: list[str]) -> argparse.Namespace:
    parser = _Parser(prog="stepvote train", description="Train a process reward model (PRM).")
    stages = parser.add_subparsers(dest="stage", required=True)
    for name, recipe in RECIPES.items():
        stage = stages.add_parser(
            name,
            help=recipe.summary,
            description=recipe.summary,
            epilog="To resume a run that was stopped, repeat its command.",
        )
        _add_options(stage, name, recipe)
    return parser.parse_args(argv)


def run_of(options: argparse.Namespace) -> Run:
    recipe = RECIPES[options.stage]
    chosen = {field.name: getattr(options, field.name) for field in fields(Run)}
    rate = recipe.full_learning_rate if options.full else recipe.lora_learning_rate
    chosen["learning_rate"] = options.learning_rate or rate
    # So that a resumed run means the same folder, from any working directory.
    if (folder := Path(options.model).expanduser()).is_dir():
        chosen["model"] = str(folder.resolve())
    return Run(**chosen)


def _add_options(parser: argparse.ArgumentParser, stage: str, recipe: Recipe) -> None:
    positive = _number(float, "a number above 0", lambda value: 0 < value < math.inf)
    count = _number(int, "a whole number above 0", lambda value: value > 0)
    share = _number(float, "at least 0 and under 1", lambda value: 0 <= value < 1)
    seed = _number(int, f"a whole number from 0 to {2**32 - 1}", lambda value: 0 <= value < 2**32)

    def add(
        flag: str, metavar: str, type: Callable[[str], float], default: float, what: str
    ) -> None:
        help = f"{what} (default: {default})"
        parser.add_argument(flag, metavar=metavar, type=type, default=default, help=help)

    parser.set_defaults(outcome_only=False)
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="JSON Lines, as from stepvote label"
    )
    parser.add_argument(
        "--out", metavar="FOLDER", type=Path, required=True, help="where the model is saved"
    )
    parser.add_argument(
        "--model",
        default=recipe.model,
        required=recipe.model is None,
        help="a Hugging Face name or a folder to start from "
        + (f"(default: {recipe.model})" if recipe.model else "(the one that sft saved)"),
    )
    parser.add_argument("--full", action="store_true", help="train every weight, in place of LoRA")
    if stage == "prm":
        parser.add_argument(
            "--outcome-only",
            action="store_true",
            help="learn only `correct`, at the last step: the baseline that step labels must beat",
        )
    add("--epochs", "X", positive, 1, "passes over the file")
    parser.add_argument(
        "--max-steps", metavar="N", type=count, help="batches, in place of --epochs"
    )
    parser.add_argument(
        "--learning-rate",
        metavar="X",
        type=positive,
        help=f"the peak rate (default: {recipe.lora_learning_rate:g}, "
        f"or {recipe.full_learning_rate:g} with --full)",
    )
    add("--batch-size", "N", count, recipe.batch_size, "rows for each update, at no cost in memory")
    add("--max-tokens", "N", count, recipe.max_tokens, "longer rows are dropped and counted")
    add("--validation", "SHARE", share, 0.1, "the share of questions to hold out")
    add("--seed", "N", seed, 0, "seeds every random choice")
    parser.add_argument("--json", action="store_true", help="print JSON")


def _number(
    kind: Callable[[str], float], rule: str, holds: Callable[[float], bool]
) -> Callable[[str], float]:
    def number(text: str) -> float:
        try:
            if holds(value := kind(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"must be {rule}")

    return number
