"""The papers' way of scoring: the oracle for the engine's tests, and its benchmark's baseline."""

from typing import Any

import torch

from stepvote_backend.inputs.encoder import Encoder


@torch.inference_mode()
def plain_scores(
    model: Any, encoder: Encoder, question: str, candidates: list[list[str]], batch_size: int = 1
) -> list[list[float]]:
    """Runs whole candidates through a causal Transformers model, with whole-vocabulary logits."""
    scores = []
    for first in range(0, len(candidates), batch_size):
        prompt = encoder.prompt(question)
        chains = [
            [encoder.step(step, i + 1, first=i == 0) for i, step in enumerate(steps)]
            for steps in candidates[first : first + batch_size]
        ]
        inputs = [torch.tensor(sum((piece.tokens for piece in chain), prompt)) for chain in chains]
        # Padding on the right needs no mask: no real token can attend to it.
        padded = torch.nn.utils.rnn.pad_sequence(inputs, batch_first=True).to(model.device)
        logits = model(padded, use_cache=False).logits[:, :, encoder.labels].float().cpu()
        for chain, rows in zip(chains, logits, strict=True):
            start, step_scores = len(prompt), []
            for piece in chain:
                read = [rows[start + offset].tolist() for offset in piece.reads]
                step_scores.append(encoder.score(piece, read))
                start += len(piece.tokens)
            scores.append(step_scores)
    return scores
