"""A toy model and data for the training tests, and the command run in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout

import pytest
import torch
from safetensors.torch import load_file

from stepvote_backend.training.__main__ import main
from tests.support import tiny_model, words

VOCABULARY = 384


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory, tokenizer):
    """A tiny chat model with a tiny vocabulary, since a real one would be most of its weights."""
    folder = tmp_path_factory.mktemp("toy")
    texts = [words(99), "system user assistant Judge. Step Question It holds fails Yes No"]
    tokenizer.train_new_from_iterator(texts, VOCABULARY).save_pretrained(folder)
    tiny_model(vocab_size=VOCABULARY, num_hidden_layers=2).save_pretrained(folder)
    return folder


def step_rows(count):
    """A step is faulty exactly when it says "red"."""
    rows = []
    for number in range(count):
        steps = ["so blue"] * (2 + number % 3)
        faults = [number % len(steps)] if number % 2 else []
        for fault in faults:
            steps[fault] = "so red"
        question = f"Question {number}?"
        rows.append(
            {"question": question, "steps": steps, "error_steps": faults, "correct": not faults}
        )
    return rows


def chat_rows(count):
    """Rows that serve both sft and dpo."""
    return [
        {
            "question": f"Question {number}?",
            "prompt": [{"role": "system", "content": "Judge."}, turn("user", f"Step {number}")],
            "completion": [turn("assistant", "It holds. Yes")],
            "chosen": [turn("assistant", "It holds. Yes")],
            "rejected": [turn("assistant", "It fails. No")],
        }
        for number in range(count)
    ]


def turn(role, content):
    return {"role": role, "content": content}


def write(folder, rows):
    file = folder / "rows.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return file


def command(*arguments):
    """The exit status, stdout and stderr."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main([*map(str, arguments)])
    return status, out.getvalue(), err.getvalue()


def train(*arguments):
    status, out, err = command(*arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def refusal(*arguments):
    status, out, err = command(*arguments)
    assert (status, out) == (1, "")
    return err


def same_weights(first, second):
    first, second = (load_file(folder / "model.safetensors") for folder in (first, second))
    return all(torch.equal(weight, second[name]) for name, weight in first.items())
