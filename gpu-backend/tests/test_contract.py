"""One contract for Triton and the embedded server, on SmolLM2 with a LoRA adapter."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from selectors import EVENT_READ, DefaultSelector

import pytest

from stepvote_backend.scheduling.scheduler import MAX_CALLS
from tests import references
from tests.backend import INFER, SERVERS, Client, envelope, launch, receive
from tests.support import CANDIDATES, QUESTION, close_to, words

CALL = {"question": QUESTION, "candidates": CANDIDATES}
PRIVATE = "private words"


@pytest.fixture(scope="module", params=SERVERS)
def backend(request, adapted):
    _, folder = adapted
    options = ["--model", folder.name, "--max-tokens", "30000"]
    with launch(request.param, *options, cwd=folder.parent, CUDA_VISIBLE_DEVICES="") as process:
        yield Client(process)


@pytest.fixture(scope="module")
def expected(adapted, tokenizer):
    model, _ = adapted
    return [references.versaprm(model, tokenizer, QUESTION, steps) for steps in CANDIDATES]


def slow_call(tokens, seed=0):
    return {"question": f"Q{seed}", "candidates": [[words(500, i)] for i in range(tokens // 500)]}


def test_it_announces_itself_once_it_is_ready(backend):
    assert backend.ready["url"].startswith("http://127.0.0.1:")
    assert (backend.ready["name"], backend.ready["device"]) == ("my modèle", "cpu")
    assert backend.send("GET", "/v2/models/prm/ready") == (200, None)


def test_an_adapter_is_served_as_versaprm(backend, expected):
    reply = backend.score(CALL | {"cache_scope": "cold"})
    assert reply.pop("scores") == close_to(expected, 1e-3)
    assert reply.pop("tokens") > 0
    assert len(reply.pop("version")) == 16
    assert reply == {"windowed": [], "dropped_turns": 0}


def test_the_reply_is_one_string_tensor(backend):
    _, body = backend.infer(CALL)
    [output] = body["outputs"]
    assert body["model_name"] == "prm"
    assert len(output.pop("data")) == 1
    assert output == {"name": "response", "shape": [1, 1], "datatype": "BYTES"}


def test_every_step_gets_one_score_whatever_it_holds(backend):
    steps = ["", " \n", "a \n\n\n\nb", "<|im_end|>", "\0\u2028🙂 ки \\u0000"]
    history = ["User: " + "far too long " * 50_000, "Assistant: \0"]
    reply = backend.score({"question": "", "history": history, "candidates": [steps]})
    assert len(reply["scores"][0]) == len(steps)
    assert reply["dropped_turns"] == 1


@pytest.mark.parametrize("token", [None, "wrong", "s3cret"])
def test_nothing_answers_without_the_secret(backend, token):
    assert backend.send("POST", INFER, envelope(CALL), token=token)[0] == 403
    for path in ["", "/logging", "/trace/setting", "/systemsharedmemory/status"]:
        assert backend.send("GET", f"/v2{path}", token=token)[0] == 403
    for path in ["", "/ready", "/config", "/stats"]:
        assert backend.send("GET", f"/v2/models/prm{path}", token=token)[0] == 403
    assert backend.send("POST", "/v2/repository/index", token=token)[0] == 403


BAD_CALLS = {
    "cut-off JSON": ('{"question": "' + PRIVATE, "bad_request: "),
    "no candidates": ({"question": PRIVATE, "candidates": []}, "bad_request: candidates:"),
    "no steps": ({"question": PRIVATE, "candidates": [[]]}, "bad_request: candidates.0:"),
    "wrong type": ({"question": "", "candidates": [PRIVATE]}, "bad_request: candidates.0:"),
    "long question": ({"question": PRIVATE * 9000, "candidates": [["a"]]}, "context: "),
    "too many tokens": (slow_call(31_000), "token_cap: "),
    "8 MB of text": ({"question": "", "candidates": [[PRIVATE * 650_000]]}, "token_cap: "),
}


@pytest.mark.parametrize("name", BAD_CALLS)
def test_a_bad_call_gets_a_400_that_holds_none_of_its_text(backend, name):
    call, start = BAD_CALLS[name]
    status, body = backend.infer(call)
    assert status == 400
    assert body["error"].startswith(start)
    assert PRIVATE not in body["error"]


def test_two_calls_in_one_tensor_are_refused(backend):
    body = envelope("a").replace("[1, 1]", "[2, 1]").replace('["a"]', '["a", "b"]')
    assert backend.send("POST", INFER, body)[0] == 400


def test_a_bad_call_does_not_fail_those_beside_it(backend, expected):
    with ThreadPoolExecutor(12) as pool:
        bad = [pool.submit(backend.infer, "{") for _ in range(6)]
        good = [pool.submit(backend.score, CALL | {"cache_scope": str(i)}) for i in range(6)]
    assert [call.result()[0] for call in bad] == [400] * 6
    assert [call.result()["scores"] for call in good] == [close_to(expected, 1e-3)] * 6


def test_a_call_past_its_deadline_gets_a_503(backend):
    status, body = backend.infer(slow_call(25_000), timeout_ms=500)
    assert status == 503
    assert body["error"].startswith("deadline: ")


@pytest.mark.parametrize("server", SERVERS)
def test_a_full_queue_refuses_the_caller_that_filled_it_and_serves_another(server):
    """On a server of its own, so that the flood needs no deadline, which would empty the queue."""
    calls = [slow_call(1500, seed) | {"cache_scope": "flood"} for seed in range(MAX_CALLS + 100)]
    options = ["--model", "starter", "--format", "versaprm"]
    with launch(server, *options, CUDA_VISIBLE_DEVICES="") as process, ExitStack() as stack:
        backend = Client(process)
        flood = stack.enter_context(DefaultSelector())
        for call in calls:
            connection = backend.open("POST", INFER, envelope(call, timeout_ms=600_000))
            flood.register(stack.enter_context(closing(connection)).sock, EVENT_READ, connection)
        status = 200
        while status == 200:
            (answered, _), *_ = flood.select(timeout=300)
            status, body = receive(flood.unregister(answered.fileobj).data)
        assert (status, body["error"]) == (503, "queue_full: Exceeds maximum queue size")
        assert len(backend.score(CALL | {"cache_scope": "other"})["scores"]) == len(CANDIDATES)


@pytest.mark.parametrize("backend", ["serve"], indirect=True)
def test_the_embedded_server_drops_the_work_of_clients_that_left(backend):
    bodies = [envelope(slow_call(1000, seed), timeout_ms=600_000) for seed in range(150)]
    connections = [backend.open("POST", INFER, body) for body in bodies]
    backend.score(CALL)
    for connection in connections:
        connection.close()
    # This call is the largest, so it would wait minutes behind the others.
    assert len(backend.score(slow_call(1500, seed=150))["scores"]) == 3
