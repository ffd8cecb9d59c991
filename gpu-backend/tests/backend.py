"""Runs the back end as the CLI does, and calls it as the Worker does."""

import http.client
import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

TOKEN = "s3cret:with=odd,signs"
INFER = "/v2/models/prm/infer"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Triton runs only on Linux")
SERVERS = ["serve", pytest.param("triton", marks=linux_only)]


@contextmanager
def launch(server, *arguments, cwd=None, **variables):
    path = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    variables = {"STEPVOTE_BACKEND_TOKEN": TOKEN, "PYTHONPATH": os.pathsep.join(path), **variables}
    command = ["-m", "stepvote_backend", server, "--port", "0", "--exit-with-stdin", *arguments]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, *command], env=os.environ | variables, cwd=cwd, text=True, **pipes
    ) as process:
        yield process


def envelope(call, timeout_ms=60_000):
    body = call if isinstance(call, str) else json.dumps({**call, "timeout_ms": timeout_ms})
    tensor = {"name": "request", "shape": [1, 1], "datatype": "BYTES", "data": [body]}
    return json.dumps({"parameters": {"timeout": timeout_ms * 1000}, "inputs": [tensor]})


class Client:
    def __init__(self, process):
        line = process.stdout.readline()
        assert line, process.stderr.read()
        self.ready = json.loads(line)

    def open(self, method, path, body=None, token=TOKEN):
        connection = http.client.HTTPConnection(urlsplit(self.ready["url"]).netloc, timeout=90)
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        connection.request(method, path, body, headers)
        return connection

    def send(self, *request, **options):
        return receive(self.open(*request, **options))

    def infer(self, call, **options):
        return self.send("POST", INFER, envelope(call, **options))

    def score(self, call, **options):
        status, body = self.infer(call, **options)
        assert status == 200, body
        return json.loads(body["outputs"][0]["data"][0])


def receive(connection):
    with closing(connection):
        response = connection.getresponse()
        return response.status, json.loads(response.read() or "null")
