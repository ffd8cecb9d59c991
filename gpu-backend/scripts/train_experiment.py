"""Trains a small PRM and its outcome-only baseline, and measures both on held-out questions.

    python -m scripts.train_experiment processbench.jsonl --work FOLDER

The file is a step file. Where a row has no `correct`, as in ProcessBench, its outcome is taken to
be "has no faulty step". A run that was stopped resumes when the command is repeated.
"""

import argparse
import json
import random
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import torch

from stepvote_backend.training.__main__ import main as stepvote_train
from stepvote_backend.training.rows import held_out

STEPVOTE = Path(__file__).resolve().parents[2] / "bin" / "stepvote.js"

TEST_SHARE = 0.25
# So few rows give too few updates at the paper's batch and rate. Nothing here was tuned.
SETTINGS = [
    "--model=HuggingFaceTB/SmolLM2-135M-Instruct",
    "--batch-size=4",
    "--learning-rate=3e-4",
    # Long enough that both models keep the same rows.
    "--max-tokens=2048",
    "--validation=0",
]
MODELS = {"step-labels": [], "outcome-only": ["--outcome-only"]}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("file", type=Path)
    add("--work", type=Path, required=True, help="a folder for the split and the models")
    add("--only", default="gsm8k", help="the category to use (default: %(default)s)")
    add("--rows", type=int, default=132, help="how many to train on (default: %(default)s)")
    args = parser.parse_args()
    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)

    training, test = split(args.file, args.only)
    write(work / "train.jsonl", training[: args.rows])
    write(work / "test.jsonl", test)
    write(work / "length.jsonl", [scored_by_length(row) for row in test])

    # Lets a CPU that has bfloat16 multiply in it, as a GPU does, and so train on more rows.
    torch.set_float32_matmul_precision("medium")
    for name, flags in MODELS.items():
        command = ["prm", str(work / "train.jsonl"), f"--out={work / name}", *SETTINGS, *flags]
        with redirect_stdout(sys.stderr):
            if status := stepvote_train(command):
                sys.exit(status)

    report("length", work, "length.jsonl")
    for name in [*MODELS, "starter"]:
        model = name if name == "starter" else work / name
        live = ["test.jsonl", f"--model={model}", f"--journal={name}.journal"]
        report(name, work, *live)
        report(name, work, *live, "--probe")


def split(file: Path, category: str) -> tuple[list[Any], list[Any]]:
    """Rows for training, shuffled, and rows for the test, with no question among both."""
    with file.open(encoding="utf-8-sig") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    rows = [{"correct": not r["error_steps"]} | r for r in rows if r["category"] == category]
    random.Random(0).shuffle(rows)
    held = held_out({row["question"] for row in rows}, TEST_SHARE, seed=0)
    return (
        [row for row in rows if row["question"] not in held],
        [row for row in rows if row["question"] in held],
    )


def scored_by_length(row: Any) -> Any:
    """The longer a step, the lower its score. Only the AUC of these scores means anything."""
    return row | {"step_scores": [1 / (1 + len(step)) for step in row["steps"]]}


def write(file: Path, rows: list[Any]) -> None:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))


def report(scorer: str, work: Path, *arguments: str) -> None:
    """Prints what `stepvote eval` finds, on one line."""
    output = subprocess.check_output(
        ["node", str(STEPVOTE), "eval", *arguments, "--json"], cwd=work
    )
    print(json.dumps({scorer: json.loads(output)}), flush=True)


if __name__ == "__main__":
    main()
