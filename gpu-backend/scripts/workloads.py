"""The calls that the benchmarks score, made from pool files."""

import json
import random
import re
from pathlib import Path

from stepvote_backend.wire import Call


def read_pool(pool: Path) -> list[Call]:
    calls = []
    for line in pool.read_bytes().splitlines():
        row = json.loads(line)
        options = [f"{chr(65 + i)}. {text}" for i, text in enumerate(row.get("options") or [])]
        candidates = [
            candidate.get("steps") or re.split(r"\n\s*\n", candidate["text"].strip())
            for candidate in row["candidates"]
        ]
        calls.append(Call(question="\n".join([row["question"], *options]), candidates=candidates))
    return calls


def workloads(pools: list[Path]) -> dict[str, list[Call]]:
    """Each file's rows, shuffled, and two workloads more that are as long as the first.

    `chat` is four candidates after twenty turns, which are other rows of the first file.
    `unshared` is one text of 500 tokens, as in vendors' benchmarks.
    """
    rng = random.Random(0)
    named = {pool.stem: read_pool(pool) for pool in pools}
    for calls in named.values():
        rng.shuffle(calls)
    rows = named[pools[0].stem]

    def chat(call: Call) -> Call:
        history = [
            turn
            for earlier in rng.choices(rows, k=10)
            for turn in (
                f"User: {earlier.question}",
                "Assistant: " + "\n\n".join(earlier.candidates[0]),
            )
        ]
        return Call(question=call.question, history=history, candidates=call.candidates[:4])

    def unshared() -> Call:
        text = " ".join(rng.choices(["one", "two", "red", "sum", "half"], k=490))
        return Call(question="Judge.", candidates=[[text]])

    return named | {"chat": list(map(chat, rows)), "unshared": [unshared() for _ in rows]}
