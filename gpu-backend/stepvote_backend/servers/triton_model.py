"""The `prm` model, which runs inside Triton's Python backend."""

import json
import locale
import os
import sys
import time
from concurrent.futures import Future
from functools import partial
from typing import Any

import numpy as np
import triton_python_backend_utils as pb_utils

from stepvote_backend.app import freeze_heap, load
from stepvote_backend.errors import CallError, StartError
from stepvote_backend.scheduling.scheduler import Scheduler
from stepvote_backend.servers.triton import LAUNCH_VARIABLE, Launch
from stepvote_backend.wire import Reply

# By name, because Triton fills in its utilities only after it has imported this module.
_CODES = {400: "INVALID_ARG", 500: "INTERNAL", 503: "UNAVAILABLE"}


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        # Triton starts Python in ASCII, whatever the environment says.
        locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
        launch = Launch.model_validate_json(os.fsencode(os.environ[LAUNCH_VARIABLE]))
        # Triton's own stderr is held back during the start; progress must reach the operator.
        sys.stderr = os.fdopen(launch.stderr, "w", buffering=1, errors="surrogateescape")
        try:
            served = load(launch.settings)
        except StartError as error:
            _report(launch, error=str(error))
            raise
        _report(launch, name=served.name, device=served.device)
        self._scheduler = Scheduler(served.scorer)
        freeze_heap()

    def execute(self, requests: list[Any]) -> None:
        """Hands the calls to the scheduler, and answers each as soon as it is scored.

        Every caller's calls come through this one thread, so it must never wait.
        """
        arrived = time.monotonic()
        for request in requests:
            future: Future[Reply] = Future()
            future.add_done_callback(partial(self._respond, request.get_response_sender()))
            bodies = pb_utils.get_input_tensor_by_name(request, "request").as_numpy()
            if bodies.size == 1:
                self._scheduler.submit(bodies.item(), arrived, future)
            else:
                future.set_exception(CallError("bad_request", "the shape must be [1, 1]"))

    def _respond(self, sender: Any, future: Future[Reply]) -> None:
        try:
            body = np.array([[future.result().model_dump_json().encode()]], dtype=object)
            response = pb_utils.InferenceResponse([pb_utils.Tensor("response", body)])
        except CallError as error:
            code = getattr(pb_utils.TritonError, _CODES[error.status])
            response = pb_utils.InferenceResponse(error=pb_utils.TritonError(str(error), code))
        sender.send(response, flags=pb_utils.TRITONSERVER_RESPONSE_COMPLETE_FINAL)


def _report(launch: Launch, **fields: str) -> None:
    launch.report.write_text(json.dumps(fields, ensure_ascii=False), errors="surrogateescape")
