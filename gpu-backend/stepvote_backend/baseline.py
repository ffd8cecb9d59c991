"""Scores with Transformers alone, as the papers do: the baseline for tests and benchmarks."""

from typing import Any

import torch

from stepvote_backend.inputs.encoder import Encoder


@torch.inference_mode()
def baseline_scores(
    model: Any, encoder: Encoder, question: str, candidates: list[list[str]], batch_size: int = 1
) -> list[list[float]]:
    """Runs whole candidates through a causal Transformers model, with whole-vocabulary logits."""
    scores = []
    for first in range(0, len(candidates), batch_size):
        prompt = encoder.prompt(question)
        batch = [
            [encoder.step(step, i + 1, first=i == 0) for i, step in enumerate(steps)]
            for steps in candidates[first : first + batch_size]
        ]
        inputs = [
            torch.tensor(sum((encoded.tokens for encoded in steps), prompt)) for steps in batch
        ]
        # Padding on the right needs no mask: no real token can attend to it.
        padded = torch.nn.utils.rnn.pad_sequence(inputs, batch_first=True).to(model.device)
        logits = model(padded, use_cache=False).logits[:, :, encoder.label_ids].float().cpu()
        for steps, rows in zip(batch, logits, strict=True):
            start, step_scores = len(prompt), []
            for encoded in steps:
                step_logits = [rows[start + offset].tolist() for offset in encoded.score_positions]
                step_scores.append(encoder.score(encoded, step_logits))
                start += len(encoded.tokens)
            scores.append(step_scores)
    return scores
