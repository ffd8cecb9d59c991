"""Measures computed tokens a second through the embedded server, under load on loopback.

Run from gpu-backend/: python -m scripts.bench_served POOL.jsonl ... [--shape llama-8b] [--fp8]
"""

import argparse
import asyncio
import itertools
import json
import multiprocessing
import socket
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from threading import Thread

import aiohttp

from scripts.baseline_model import SHAPES, bench_encoder, bench_model
from scripts.bench_host import idle_scorer
from scripts.workloads import workloads
from stepvote_backend.app import ServedModel, build_scorer
from stepvote_backend.models.device import best_device
from stepvote_backend.models.memory import cache_capacity
from stepvote_backend.scorer import Scorer
from stepvote_backend.servers.embedded import serve_model
from stepvote_backend.wire import Call

TOKEN = "benchmark"
# Enough calls at once to fill each pass.
CONNECTIONS = 64
WARM_UP_SECONDS = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("pools", nargs="+", type=Path)
    add("--shape", choices=[*SHAPES, "idle"], help="random weights, or a decoder that does nothing")
    add("--fp8", action="store_true")
    add("--plain", action="store_true", help="on a GPU, do not compile the fast path")
    add("--seconds", type=float, default=20, help="for each workload")
    args = parser.parse_args()

    named_calls = workloads(args.pools)
    scorer = idle_scorer() if args.shape == "idle" else build(args.shape, args.fp8, args.plain)
    listener = socket.create_server(("127.0.0.1", 0))
    serving = serve_model(ServedModel("benchmark", "", scorer), listener, TOKEN)
    Thread(target=asyncio.run, args=[serving], daemon=True).start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/v2/models/prm/infer"
    # In this process, the client would share the server's interpreter lock.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as client:
        for name, calls in named_calls.items():
            print(f"{name}: {client.submit(measure, url, calls, args.seconds).result()}")


def build(shape: str | None, fp8: bool, plain: bool) -> Scorer:
    device = best_device()
    model = bench_model(device, shape)
    capacity = cache_capacity("The model", model.config, device)
    fast = device.has_fast_path and not plain
    return build_scorer(model, bench_encoder(), capacity, device.max_batch_tokens, 2**20, fp8, fast)


def measure(url: str, calls: list[Call], seconds: float) -> str:
    """Counts the replies that arrive within `seconds`, after a warm-up."""
    numbered = enumerate(itertools.cycle(calls))
    begin = time.perf_counter() + WARM_UP_SECONDS
    waits: list[float] = []
    tokens: list[int] = []

    async def connection(session: aiohttp.ClientSession) -> None:
        while (sent := time.perf_counter()) < begin + seconds:
            async with session.post(url, json=body_of(*next(numbered))) as reply:
                reply.raise_for_status()
                [output] = (await reply.json())["outputs"]
            if begin <= (now := time.perf_counter()) <= begin + seconds:
                waits.append(now - sent)
                tokens.append(json.loads(output["data"][0])["tokens"])

    async def load() -> None:
        async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {TOKEN}"}) as session:
            await asyncio.gather(*(connection(session) for _ in range(CONNECTIONS)))

    asyncio.run(load())
    if not tokens:
        return "no reply came in time; raise --seconds"
    return (
        f"{sum(tokens) / seconds:,.0f} computed tokens a second, "
        f"{len(tokens) / seconds:,.1f} calls a second, median {statistics.median(waits):.3f} s"
    )


def body_of(number: int, call: Call) -> dict[str, object]:
    """One caller's call, which starts with its own number so that none of it is cached."""
    first, *others = [*call.history, call.question]
    *history, question = [f"{number} {first}", *others]
    changes = {
        "history": history,
        "question": question,
        "cache_scope": "app",
        "timeout_ms": 280_000,
    }
    data = [call.model_copy(update=changes).model_dump_json()]
    return {"inputs": [{"name": "request", "shape": [1, 1], "datatype": "BYTES", "data": data}]}


if __name__ == "__main__":
    main()
