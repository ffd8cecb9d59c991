"""Outcome reward models, against Transformers' own chat template and forward pass."""

import copy

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from stepvote_backend.errors import CallError
from stepvote_backend.inputs.score_rules import Reward
from tests.support import QUESTION, close_to, load_folder, score, scorer_for, tiny_model, words
from tests.test_formats import LLAMA_3_CHAT

ANSWERS = [
    "Three boxes hold 36.\n\nSo 31 are left.",
    "Three boxes hold 36.\n- less 5\n- is 29",
    "```py\nprint(3 * 12 - 5)\n```",
]
# As Qwen 3's does, it gives only the last reply a block for thinking.
THINKING_CHAT = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if loop.last and message.role == 'assistant' %}<think>\n\n</think>\n\n{% endif %}"
    "{{ message.content }}<|im_end|>\n{% endfor %}"
)
HISTORY = ["User: Hello.", "Assistant: Hi!", "User: Eggs?", "Assistant: Go on."]
TURNS = ["Hello.", "Hi!", "Eggs?", "Go on."]


def reward_model(model_type="llama", num_labels=1, **changes):
    changes = {"pad_token_id": 0, "num_labels": num_labels} | changes
    return tiny_model(model_type, AutoModelForSequenceClassification, **changes)


def expected_scores(model, tokenizer, earlier=()):
    scores = []
    for answer in ANSWERS:
        texts = enumerate([*earlier, QUESTION, answer])
        turns = [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in texts]
        tokens = tokenizer.apply_chat_template(turns, return_dict=False, return_tensors="pt")
        with torch.no_grad():
            [logits] = model(tokens).logits
        good = logits.sigmoid() if len(logits) == 1 else logits.softmax(0)
        scores.append([good[-1].item()])
    return scores


def scores_of(scorer, **fields):
    return score(scorer, candidates=[[answer] for answer in ANSWERS], **fields).scores


@pytest.mark.parametrize(
    ("model_type", "template", "labels", "padding"),
    [
        ("llama", None, 1, "<|endoftext|>"),
        ("qwen2", None, 2, "<|im_end|>"),
        ("qwen3", THINKING_CHAT, 1, "<|endoftext|>"),
        ("llama", LLAMA_3_CHAT, 1, "<|endoftext|>"),
        ("llama", LLAMA_3_CHAT, 1, "<|eot_id|>"),
    ],
)
def test_a_sequence_classifier_scores_as_transformers_does(
    tmp_path, tokenizer, model_type, template, labels, padding
):
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.add_tokens(["<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>"], True)
    tokenizer.add_tokens(["<think>", "</think>"])
    tokenizer.chat_template = template or tokenizer.chat_template
    model = reward_model(model_type, labels, pad_token_id=tokenizer.convert_tokens_to_ids(padding))
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)

    scorer = load_folder(tmp_path).scorer

    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    assert scores_of(scorer) == close_to(expected_scores(model, tokenizer))
    assert scores_of(scorer, history=HISTORY) == close_to(expected_scores(model, tokenizer, TURNS))


def test_an_adapter_may_make_a_reward_model_of_a_language_model(tiny_folder, tokenizer, tmp_path):
    base = AutoModelForSequenceClassification.from_pretrained(tiny_folder, num_labels=1)
    model = get_peft_model(base, LoraConfig(task_type="SEQ_CLS", init_lora_weights=False)).eval()
    model.save_pretrained(tmp_path)
    assert scores_of(load_folder(tmp_path).scorer) == close_to(expected_scores(model, tokenizer))


def test_system_and_tool_turns_join_the_users(tokenizer):
    encoder = scorer_for(reward_model(), tokenizer, "outcome").encoder
    history = ["System: Be brief.", "User: {text}?", "Assistant: f()", "Tool: 4"]
    assert tokenizer.decode(encoder.prompt("Why?", history)).endswith(
        "<|im_start|>user\nSystem: Be brief.\n\n{text}?<|im_end|>\n"
        "<|im_start|>assistant\nf()<|im_end|>\n"
        "<|im_start|>user\nTool: 4\n\nWhy?<|im_end|>\n<|im_start|>"
    )


def test_the_conversation_and_shared_openings_are_computed_once(tokenizer):
    scorer = scorer_for(reward_model(), tokenizer, "outcome")
    question, opening = words(200), words(100, 1)
    reply = score(scorer, question, [[f"{opening} {ending}"] for ending in "abcd"])
    assert 300 < reply.tokens < 360


def test_a_call_that_expects_the_other_kind_of_score_is_refused(tokenizer):
    outcome = scorer_for(reward_model(), tokenizer, "outcome")
    with pytest.raises(CallError, match=r"^judges: this model judges answers"):
        score(outcome, judges="steps")
    with pytest.raises(CallError, match=r"^judges: this model judges steps"):
        score(scorer_for(tiny_model(), tokenizer), judges="answers")
    in_steps = score(outcome, candidates=[ANSWERS[0].split("\n\n")]).scores
    assert in_steps == close_to(scores_of(outcome, judges="answers")[:1])


def test_rewards_as_large_as_real_ones_keep_their_order_at_the_logs_six_digits():
    rewards = [step / 4 for step in range(-200, 201)]
    scores = [float(f"{Reward().score([[reward]], [], []):.6g}") for reward in rewards]
    assert scores == sorted(set(scores))
    assert 0 < scores[0] < scores[-1] < 1
