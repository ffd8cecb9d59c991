"""What each family of PRMs expects to read, and where it gives its verdict."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from stepvote_backend.errors import StartError
from stepvote_backend.inputs.readings import NumberSurprise, Reading, StepEnd

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase as Tokenizer

TEXT = "{text}"
NUMBER = "{number}"

HeadKind = Literal["vocabulary", "classifier", "mlp", "value"]


@dataclass(frozen=True)
class Layout:
    """Templates for the question and for a step. Only a template can hold special tokens."""

    prompt: str
    step: str
    first_step: str | None = None
    """Takes the place of `step` straight after the prompt."""


@dataclass(frozen=True)
class Format:
    layout: Callable[[Tokenizer], Layout]
    head: HeadKind = "vocabulary"
    labels: str = ""
    """For the vocabulary head: the characters whose logits are read, bad before good."""
    reading: Reading = field(default_factory=StepEnd)
    remove: str | None = None
    """A pattern that is deleted from the caller's text."""
    separator: str = ""
    """Ends each step, and is tokenised on its own so that it never merges with the text."""
    by_line: bool = False
    """Whether each line of a step is tokenised on its own and ended by the separator."""
    anchor: str = ""
    """Text that steps are tokenised after, as SentencePiece adds a space to what comes first."""


def _bos(tokenizer: Tokenizer) -> str:
    return str(tokenizer.bos_token or "")


def _chat(tokenizer: Tokenizer, *turns: str) -> str:
    """Renders turns, the user's first, up to where the assistant would reply."""
    if not tokenizer.chat_template:
        raise StartError("This format needs a chat template, and the model has none.")
    roles = ("user", "assistant")
    messages = [{"role": roles[i % 2], "content": turn} for i, turn in enumerate(turns)]
    return str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))


def _rlhflow(tokenizer: Tokenizer) -> Layout:
    """Each step is a user's turn that the assistant answers with "+"."""
    opening = _chat(tokenizer, TEXT)
    before, after = opening.split(TEXT)
    next_turn = _chat(tokenizer, TEXT, "+", TEXT).removeprefix(opening)
    return Layout(prompt=before + TEXT, first_step=f" {TEXT}{after}", step=next_turn)


def _trl(separator: str) -> Format:
    return Format(
        layout=lambda tokenizer: Layout(prompt=_bos(tokenizer) + TEXT, step=TEXT),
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
        layout=lambda tokenizer: Layout(
            prompt=f"{_bos(tokenizer)}{TEXT} \n\n", step=TEXT + _VERSAPRM_MARKER
        ),
        labels="-+",
        remove=_VERSAPRM_MARKER,
    ),
    "qwen": Format(
        layout=lambda _: Layout(prompt=_QWEN_PROMPT, step=f"{TEXT}<extra_0>"),
        head="mlp",
    ),
    "skywork": Format(
        layout=lambda tokenizer: Layout(prompt=f"{_bos(tokenizer)}{TEXT}\n", step=TEXT),
        head="value",
        separator="\n",
        by_line=True,
    ),
    "math-shepherd": Format(
        layout=lambda tokenizer: Layout(
            prompt=_bos(tokenizer) + TEXT,
            first_step=f" Step {NUMBER}: {TEXT} {_SHEPHERD_TAG}",
            step=f"\nStep {NUMBER}: {TEXT} {_SHEPHERD_TAG}",
        ),
        labels="-+",
        remove=r"^Step \d+:\s*",
        anchor=_SHEPHERD_TAG,
    ),
    "rlhflow": Format(layout=_rlhflow, labels="-+"),
    "trl": _trl("\n"),
    "trl-paragraphs": _trl("\n\n"),
    "starter": Format(
        layout=lambda tokenizer: Layout(
            prompt=_chat(tokenizer, TEXT), first_step=TEXT, step=f"\n\n{TEXT}"
        ),
        labels="0123456789",
        reading=NumberSurprise(),
    ),
}
