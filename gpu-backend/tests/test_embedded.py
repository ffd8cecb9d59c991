"""What the embedded server has beyond the shared contract: its guard on bodies, and metrics."""

import gzip
import http.client
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.backend import INFER, TOKEN, Client, envelope, launch, receive
from tests.support import CANDIDATES, QUESTION

CALL = {"question": QUESTION, "candidates": CANDIDATES, "cache_scope": "a-private-name"}


@pytest.fixture(scope="module")
def backend(tiny_folder):
    with launch("serve", "--model", tiny_folder, CUDA_VISIBLE_DEVICES="") as process:
        yield Client(process)


def post(backend, body, headers):
    connection = http.client.HTTPConnection(urlsplit(backend.ready["url"]).netloc, timeout=90)
    connection.request("POST", INFER, body, headers)
    return receive(connection)


def metrics_of(backend):
    with closing(backend.open("GET", "/metrics")) as connection:
        text = connection.getresponse().read().decode()
    assert CALL["cache_scope"] not in text
    return {
        (sample.name.removeprefix("stepvote_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


@pytest.mark.parametrize(
    "framing", [{"Content-Length": str(2**40)}, {"Transfer-Encoding": "chunked"}]
)
def test_a_caller_without_the_secret_is_refused_before_its_body_arrives(backend, framing):
    assert post(backend, None, framing)[0] == 403


def test_a_body_is_never_decompressed(backend):
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Encoding": "gzip"}
    assert post(backend, gzip.compress(envelope(CALL).encode()), headers)[0] == 400


def test_metrics_need_the_secret(backend):
    assert backend.send("GET", "/metrics", token=None)[0] == 403


def test_metrics_count_tokens_cache_hits_and_each_outcome(backend):
    tokens = backend.score(CALL)["tokens"]
    cold = metrics_of(backend)
    assert (cold["computed_tokens_total",], cold["cached_tokens_total",]) == (tokens, 0)

    backend.score(CALL)
    backend.infer("{")
    warm = metrics_of(backend)
    assert (warm["computed_tokens_total",], warm["cached_tokens_total",]) == (tokens, tokens)
    assert warm["call_seconds_count", "scored"] == 2
    assert warm["call_seconds_count", "bad_request"] == 1
    assert warm["calls_in_flight",] == 0
