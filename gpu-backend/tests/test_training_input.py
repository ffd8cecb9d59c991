"""Files and options as people write them. No test here loads a model."""

import json

import pytest

from stepvote_backend.training.options import parse, run_of
from stepvote_backend.training.rows import fingerprint, read_rows, split_rows
from tests.test_training_support import chat_rows, refusal, step_rows, turn, write


def run_with(*options):
    return run_of(parse(["prm", "rows.jsonl", "--out", "out", *options]))


def test_the_defaults_are_versaprms():
    run = run_with()
    assert run.model == "UW-Madison-Lee-Lab/Llama-PRM800K"
    assert (run.learning_rate, run.batch_size, run.epochs, run.max_tokens) == (1e-4, 32, 1, 750)
    assert run_with("--full").learning_rate == 1.25e-6


def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path):
    rows = [*step_rows(2), {"question": "é\u2028?", "steps": ["a"], "error_steps": [], "id": 7}]
    saved = tmp_path / "saved.jsonl"
    text = "\r\n \r\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    saved.write_bytes(text.encode("utf-8-sig"))
    read = read_rows(saved, run_with())
    assert list(read) == [1, 3, 5]
    assert fingerprint(read) == fingerprint(read_rows(write(tmp_path, rows), run_with()))


@pytest.mark.parametrize(
    ("arguments", "change", "expected"),
    [
        (["prm"], {"steps": ["a", 2]}, "line 2: steps.1: "),
        (["prm"], {"steps": []}, "line 2: steps: "),
        (["prm"], {"question": " "}, "line 2: question: Must not be blank"),
        (["prm"], {"error_steps": [-1]}, "line 2: error_steps.0: "),
        (["prm", "--outcome-only"], {"correct": None}, "--outcome-only learns from `correct`"),
        (["sft"], {"completion": [turn("user", "a")]}, "line 2: completion.0.role: "),
        (["dpo"], {"rejected": []}, "line 2: rejected: "),
    ],
)
def test_a_bad_row_is_named_before_anything_is_loaded(tmp_path, arguments, change, expected):
    good = step_rows(1)[0] | chat_rows(1)[0]
    file = write(tmp_path, [good, good | change])
    assert expected in refusal(*arguments, file, "--out", tmp_path / "out", "--model", "/none")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (None, "Cannot read"),
        (b"\n", "has no rows"),
        (b'[\n{"question": "a"}]', "line 1 is not a JSON object"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_is_not_json_lines_is_refused(tmp_path, content, expected):
    file = tmp_path / "rows.jsonl"
    if content:
        file.write_bytes(content)
    assert expected in refusal("prm", file, "--out", tmp_path / "out")


@pytest.mark.parametrize(
    "option", ["--epochs=nan", "--batch-size=0", "--max-steps=1.5", "--validation=1", "--seed=-1"]
)
def test_a_bad_option_is_named(option):
    message = refusal("prm", "rows.jsonl", "--out", "out", option)
    assert f"{option.partition('=')[0]}: must be" in message


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("questions", "held"), [(1, 0), (2, 0), (3, 1), (40, 4)])
def test_no_question_is_on_both_sides(tmp_path, questions, held, seed):
    rows = step_rows(questions)
    retyped = [row | {"question": row["question"].upper().replace(" ", "  ")} for row in rows]
    run = run_with(f"--seed={seed}")
    read = read_rows(write(tmp_path, rows + retyped), run)
    split = split_rows(read, lambda row: row.question.split()[1], run)
    assert not set(split.training) & set(split.validation)
    assert (len(split.training), len(split.validation)) == (2 * (questions - held), 2 * held)
