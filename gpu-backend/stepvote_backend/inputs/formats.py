"""The input format of each family of PRMs, and how its logits become scores."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from stepvote_backend.errors import StartError
from stepvote_backend.inputs.score_rules import NumberSurprise, ScoreRule, StepEnd

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase as Tokenizer

TEXT = "{text}"
NUMBER = "{number}"

HeadKind = Literal["vocabulary", "classifier", "mlp", "value"]


@dataclass(frozen=True)
class Templates:
    """Templates for the question and for a step. Only a template can hold special tokens."""

    prompt: str
    step: str
    first_step: str | None = None
    """Takes the place of `step` straight after the prompt."""


@dataclass(frozen=True)
class Format:
    templates: Callable[[Tokenizer], Templates]
    head: HeadKind = "vocabulary"
    label_chars: str = ""
    """For the vocabulary head: the characters whose logits are used, bad before good."""
    score_rule: ScoreRule = field(default_factory=StepEnd)
    remove: str | None = None
    """A pattern that is deleted from the caller's text."""
    separator: str = ""
    """Ends each step, and is tokenised on its own so that it never merges with the text."""
    by_line: bool = False
    """Whether each line of a step is tokenised on its own and ended by the separator."""
    anchor: str = ""
    """Tokenised before a step and then dropped, so that SentencePiece adds no leading space."""


def _bos(tokenizer: Tokenizer) -> str:
    return str(tokenizer.bos_token or "")


def _chat(tokenizer: Tokenizer, *turns: str) -> str:
    """Renders turns, the user's first, up to where the assistant would reply."""
    if not tokenizer.chat_template:
        raise StartError("This format needs a chat template, and the model has none.")
    roles = ("user", "assistant")
    messages = [{"role": roles[i % 2], "content": turn} for i, turn in enumerate(turns)]
    return str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))


def _rlhflow(tokenizer: Tokenizer) -> Templates:
    """Each step is a user's turn that the assistant answers with "+"."""
    opening = _chat(tokenizer, TEXT)
    before, after = opening.split(TEXT)
    next_turn = _chat(tokenizer, TEXT, "+", TEXT).removeprefix(opening)
    return Templates(prompt=before + TEXT, first_step=f" {TEXT}{after}", step=next_turn)


def _trl(separator: str) -> Format:
    return Format(
        templates=lambda tokenizer: Templates(prompt=_bos(tokenizer) + TEXT, step=TEXT),
        head="classifier",
        separator=separator,
    )


_VERSAPRM_MARKER = " \n\n\n\n"
_SHEPHERD_TAG = "ки"
_QWEN_PROMPT = (
    "<|im_start|>system\n"
    "Please reason step by step, and put your final answer within \\boxed{}.<|im_end|>\n"
    f"<|im_start|>user\n{TEXT}<|im_end|>\n"
    "<|im_start|>assistant\n"
)

FORMATS: dict[str, Format] = {
    "versaprm": Format(
        templates=lambda tokenizer: Templates(
            prompt=f"{_bos(tokenizer)}{TEXT} \n\n", step=TEXT + _VERSAPRM_MARKER
        ),
        label_chars="-+",
        remove=_VERSAPRM_MARKER,
    ),
    "qwen": Format(
        templates=lambda _: Templates(prompt=_QWEN_PROMPT, step=f"{TEXT}<extra_0>"),
        head="mlp",
    ),
    "skywork": Format(
        templates=lambda tokenizer: Templates(prompt=f"{_bos(tokenizer)}{TEXT}\n", step=TEXT),
        head="value",
        separator="\n",
        by_line=True,
    ),
    "math-shepherd": Format(
        templates=lambda tokenizer: Templates(
            prompt=_bos(tokenizer) + TEXT,
            first_step=f" Step {NUMBER}: {TEXT} {_SHEPHERD_TAG}",
            step=f"\nStep {NUMBER}: {TEXT} {_SHEPHERD_TAG}",
        ),
        label_chars="-+",
        remove=r"^Step \d+:\s*",
        anchor=_SHEPHERD_TAG,
    ),
    "rlhflow": Format(templates=_rlhflow, label_chars="-+"),
    "trl": _trl("\n"),
    "trl-paragraphs": _trl("\n\n"),
    "starter": Format(
        templates=lambda tokenizer: Templates(
            prompt=_chat(tokenizer, TEXT), first_step=TEXT, step=f"\n\n{TEXT}"
        ),
        label_chars="0123456789",
        score_rule=NumberSurprise(),
    ),
}
