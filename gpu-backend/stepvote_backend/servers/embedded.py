"""The default server: the part of Triton's HTTP protocol that the Worker uses, and metrics."""

import asyncio
import hmac
import socket
import time
from concurrent.futures import Future
from typing import Literal

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from prometheus_client.aiohttp import make_aiohttp_handler
from pydantic import BaseModel

from stepvote_backend.app import ServedModel, freeze_heap, load
from stepvote_backend.console import announce_ready
from stepvote_backend.errors import CallError
from stepvote_backend.scheduling.scheduler import Scheduler
from stepvote_backend.settings import Settings
from stepvote_backend.wire import MAX_BYTES, Reply, parse


class _Input(BaseModel):
    name: Literal["request"]
    shape: tuple[Literal[1], Literal[1]]
    datatype: Literal["BYTES"]
    data: tuple[str]


class _Inference(BaseModel):
    inputs: tuple[_Input]


def serve(settings: Settings, listener: socket.socket, token: str) -> None:
    """Serves until the process ends."""
    asyncio.run(serve_model(load(settings), listener, token))


async def serve_model(served: ServedModel, listener: socket.socket, token: str) -> None:
    app = web.Application(middlewares=[_auth_and_errors(token)], client_max_size=MAX_BYTES)
    scheduler = Scheduler(served.scorer)
    app.router.add_post("/v2/models/prm/infer", _Model(scheduler).infer)
    app.router.add_get("/metrics", make_aiohttp_handler(scheduler.metrics.registry))
    for path in ("/v2/health/live", "/v2/health/ready", "/v2/models/prm/ready"):
        app.router.add_get(path, _ready)
    # aiohttp would decompress a body as it arrives, even one that is then refused.
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, auto_decompress=False)
    await runner.setup()
    freeze_heap()
    await web.SockSite(runner, listener, backlog=1024).start()
    host, port = listener.getsockname()[:2]
    announce_ready(host, port, served.name, served.device)
    await asyncio.Event().wait()


def _auth_and_errors(token: str) -> Middleware:
    """Checks the secret before any handler reads a body, and gives every error Triton's shape."""
    expected = f"Bearer {token}".encode()

    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if not hmac.compare_digest(given, expected):
            return web.json_response({"error": "This API is restricted"}, status=403)
        try:
            return await handler(request)
        except CallError as error:
            return web.json_response({"error": str(error)}, status=error.status)
        except web.HTTPException as error:
            return web.json_response({"error": error.reason}, status=error.status)

    return middleware


async def _ready(_: web.Request) -> web.Response:
    return web.Response()


class _Model:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    async def infer(self, request: web.Request) -> web.Response:
        arrived = time.monotonic()
        [tensor] = parse(_Inference, await request.read()).inputs
        reply = await self._score(tensor.data[0], arrived)
        output = {"name": "response", "shape": [1, 1], "datatype": "BYTES"}
        outputs = [{**output, "data": [reply.model_dump_json()]}]
        return web.json_response({"model_name": "prm", "model_version": "1", "outputs": outputs})

    async def _score(self, body: str, arrived: float) -> Reply:
        """A client's disconnection cancels the future, and the scheduler then drops the call."""
        future: Future[Reply] = Future()
        self._scheduler.submit(body, arrived, future)
        return await asyncio.wrap_future(future)
