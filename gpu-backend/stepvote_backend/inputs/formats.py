"""The input format of each family of PRMs, and how its logits become scores."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from stepvote_backend.errors import StartError
from stepvote_backend.inputs.score_rules import NumberSurprise, Reward, ScoreRule, StepEnd

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase as Tokenizer

TEXT = "{text}"
NUMBER = "{number}"

HeadKind = Literal["vocabulary", "classifier", "mlp", "value", "sequence"]
Judged = Literal["steps", "answers"]


@dataclass(frozen=True)
class Templates:
    """Templates for the question and for a step. Only a template can hold special tokens."""

    prompt: str
    step: str
    first_step: str | None = None
    """Takes the place of `step` straight after the prompt."""
    exchange: str | None = None
    """An earlier user's turn and its reply, for a model that reads a conversation as turns."""


@dataclass(frozen=True)
class Format:
    templates: Callable[[Tokenizer], Templates]
    judges: Judged = "steps"
    """With `answers`, a whole candidate is one step."""
    head: HeadKind = "vocabulary"
    question_label: str = ""
    """Goes before a question that does not already start with it."""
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
    """Renders turns, the user's first. After a user's turn, it opens the assistant's."""
    if not tokenizer.chat_template:
        raise StartError("This format needs a chat template, and the model has none.")
    roles = ("user", "assistant")
    messages = [{"role": roles[i % 2], "content": turn} for i, turn in enumerate(turns)]
    opens = len(turns) % 2 == 1
    return str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=opens))


def _rlhflow(tokenizer: Tokenizer) -> Templates:
    """Each step is a user's turn that the assistant answers with "+"."""
    opening = _chat(tokenizer, TEXT)
    before, after = opening.split(TEXT)
    next_turn = _chat(tokenizer, TEXT, "+", TEXT).removeprefix(opening)
    return Templates(prompt=before + TEXT, first_step=f" {TEXT}{after}", step=next_turn)


def _outcome(tokenizer: Tokenizer) -> Templates:
    """The conversation with the candidate as its last turn, in the model's own chat template."""
    opening, between, closing = _chat(tokenizer, TEXT, TEXT).split(TEXT)
    _, to_reply, to_user, _, _ = _chat(tokenizer, TEXT, TEXT, TEXT, TEXT).split(TEXT)
    # No token spans a special one, so a cut after the last gives the whole text's tokens.
    special = [token for token in tokenizer.get_added_vocab() if token in between]
    cut = max((between.rindex(token) + len(token) for token in special), default=0)
    # Transformers reads the reward at the last token that is not padding.
    closing = closing.removesuffix(str(tokenizer.pad_token or ""))
    return Templates(
        prompt=opening + TEXT + between[:cut],
        step=between[cut:] + TEXT + closing,
        exchange=TEXT + to_reply + TEXT + to_user,
    )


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

_VERSAPRM = Format(
    templates=lambda tokenizer: Templates(
        prompt=f"{_bos(tokenizer)}{TEXT} \n\n", step=TEXT + _VERSAPRM_MARKER
    ),
    label_chars="-+",
    remove=_VERSAPRM_MARKER,
)

FORMATS: dict[str, Format] = {
    "versaprm": _VERSAPRM,
    # The authors' MMLU-Pro data has this label. Their PRM800K data does not.
    "versaprm-mmlu": replace(_VERSAPRM, question_label="Question: "),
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
    "outcome": Format(templates=_outcome, judges="answers", head="sequence", score_rule=Reward()),
    "starter": Format(
        templates=lambda tokenizer: Templates(
            prompt=_chat(tokenizer, TEXT), first_step=TEXT, step=f"\n\n{TEXT}"
        ),
        label_chars="0123456789",
        score_rule=NumberSurprise(),
    ),
}
