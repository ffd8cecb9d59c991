"""`stepvote train prm`, on tiny random models."""

import json
import math

import pytest
import torch
from peft import LoraConfig, get_peft_model

from stepvote_backend.training import fit
from stepvote_backend.training.prm import BAD, GOOD, UNLABELLED, step_labels
from stepvote_backend.training.rows import OutcomeRow, StepRow, held_out
from tests.support import close_to, load_folder, score, tiny_model, words
from tests.test_training_support import command, refusal, same_weights, step_rows, train, write

pytest_plugins = ["tests.test_training_support"]


@pytest.fixture
def prm(tmp_path, toy_folder):
    def arguments(rows, out="out", model=toy_folder):
        return ["prm", write(tmp_path, rows), "--out", tmp_path / out, "--model", model]

    return arguments


@pytest.fixture(scope="module")
def tied_adapter(tmp_path_factory, tokenizer):
    """An existing PRM: an adapter on a base whose head is its embeddings."""
    folder = tmp_path_factory.mktemp("tied")
    base = tiny_model(tie_word_embeddings=True)
    base.save_pretrained(folder / "base")
    tokenizer.save_pretrained(folder / "base")
    model = get_peft_model(base, LoraConfig(target_modules="all-linear", init_lora_weights=False))
    model.peft_config["default"].base_model_name_or_path = str(folder / "base")
    model.save_pretrained(folder / "adapter", save_embedding_layers=False)
    return folder / "adapter"


def served(folder, rows):
    scorer = load_folder(folder).scorer
    return [score(scorer, row["question"], [row["steps"]]).scores[0] for row in rows]


def loss_of(rows, scores):
    """VersaPRM's loss, worked out from served scores."""
    likelihoods = []
    for row, steps in zip(rows, scores, strict=True):
        fault = min(row["error_steps"], default=len(steps))
        likelihoods += steps[:fault] + [1 - step for step in steps[fault : fault + 1]]
    return -sum(map(math.log, likelihoods)) / len(likelihoods)


def test_steps_are_labelled_up_to_the_first_fault_or_only_at_the_end():
    row = {"question": "q", "steps": list("abcd"), "error_steps": [3, 1], "correct": True}
    assert step_labels(StepRow(**row)) == [GOOD, BAD]
    assert step_labels(StepRow(**row | {"error_steps": []})) == [GOOD] * 4
    assert step_labels(OutcomeRow(**row)) == [UNLABELLED] * 3 + [GOOD]


@pytest.mark.parametrize("micro_batch_size", [1, 4])
def test_the_loss_is_the_mean_over_a_batchs_labels_however_it_is_accumulated(
    prm, tied_adapter, monkeypatch, micro_batch_size
):
    shared = fit.training_arguments
    passes = {
        "per_device_train_batch_size": micro_batch_size,
        "gradient_accumulation_steps": 8 // micro_batch_size,
    }
    monkeypatch.setattr(fit, "training_arguments", lambda *given: shared(*given) | passes)
    rows = step_rows(7)
    result = train(*prm(rows, model=tied_adapter), "--validation=0")
    assert result["first_loss"] == pytest.approx(loss_of(rows, served(tied_adapter, rows)), 1e-3)


@pytest.mark.parametrize("start", ["adapter", "base"])
@pytest.mark.parametrize("weights", [[], ["--full"]], ids=["lora", "full"])
def test_the_engine_gives_the_scores_seen_in_training(
    prm, tied_adapter, tmp_path, monkeypatch, start, weights
):
    seen = []

    def compute_metrics(prediction):
        examples = zip(torch.tensor(prediction.predictions), prediction.label_ids, strict=True)
        seen.extend(z[labels != UNLABELLED].softmax(-1)[:, GOOD].tolist() for z, labels in examples)
        return {}

    monkeypatch.setattr("stepvote_backend.training.prm.compute_metrics", compute_metrics)
    awkward = [" one \n\n\n\n two ", "", "<|im_end|> + -", "last"]
    rows = [row | {"steps": row["steps"] + awkward, "error_steps": []} for row in step_rows(4)]
    model = tied_adapter.with_name(start)
    train(*prm(rows, model=model), *weights, "--validation=0.5", "--learning-rate=1e-3")

    held = held_out({row["question"].casefold() for row in rows}, 0.5, seed=0)
    validation = [row for row in rows if row["question"].casefold() in held]
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    assert served(moved, validation) == close_to(seen)
    assert served(model, validation) != close_to(seen)


def test_a_rule_is_learnt_and_holds_on_questions_held_out(prm, tmp_path):
    rows = step_rows(24)
    options = ["--batch-size=3", "--epochs=4", "--learning-rate=3e-3", "--validation=0.25"]
    result = train(*prm(rows), *options)
    assert result["steps"] == 24
    assert result["last_loss"] < result["first_loss"] / 4
    assert result["validation"]["accuracy_on_good"] == result["validation"]["accuracy_on_bad"] == 1
    [[good, bad]] = served(
        tmp_path / "out", [{"question": "Question 30?", "steps": ["so blue", "so red"]}]
    )
    assert good > 0.5 > bad


def test_outcome_only_needs_no_step_labels(prm, toy_folder):
    rows = [{"question": "q", "steps": ["a", "b"], "correct": False}]
    result = train(*prm(rows), "--outcome-only")
    [[_, last]] = served(toy_folder, rows)
    assert result["first_loss"] == pytest.approx(-math.log(1 - last), 1e-3)
    assert result["validation"] is None


def test_rows_that_cannot_be_used_are_counted_with_the_reason(prm):
    long = {"question": "q", "steps": ["a", words(100)], "error_steps": []}
    rows = [long | {"error_steps": [0]}, long, long, long | {"error_steps": [2]}]
    status, out, _ = command(*prm(rows), "--max-tokens=50")
    assert status == 0
    assert "Rows: 1 for training, 0 for validation." in out
    assert "Dropped 2, the first at line 2: longer than --max-tokens 50." in out
    assert "Dropped 1, the first at line 4: error_steps" in out
    assert "No row is left" in refusal(*prm([long], out="none"), "--max-tokens=50")


def test_the_seed_decides_the_weights(prm, tmp_path):
    for out, seed in [("a", 1), ("b", 1), ("c", 2)]:
        train(*prm(step_rows(2), out), f"--seed={seed}")
    assert same_weights(tmp_path / "a", tmp_path / "b")
    assert not same_weights(tmp_path / "a", tmp_path / "c")


def test_a_run_that_diverges_saves_no_model(prm, tmp_path):
    assert "diverged" in refusal(*prm(step_rows(2)), "--learning-rate=1e30", "--max-steps=3")
    assert not (tmp_path / "out" / "config.json").exists()


def test_a_prm_with_another_kind_of_head_is_refused(prm, tmp_path):
    config = {"model_type": "qwen2", "architectures": ["Qwen2ForProcessRewardModel"]}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert "starts from a language model" in refusal(*prm(step_rows(1), model=tmp_path))
