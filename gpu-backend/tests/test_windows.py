import random

import pytest

from stepvote_backend.baseline import baseline_scores
from stepvote_backend.errors import CallError
from stepvote_backend.inputs.encoder import Encoder
from stepvote_backend.inputs.formats import FORMATS
from stepvote_backend.inputs.windows import Windower
from tests.support import CANDIDATES, QUESTION, close_to, score, scorer_for, tiny_model, words

CONTEXT = 256


@pytest.fixture(scope="module")
def model():
    return tiny_model(max_position_embeddings=CONTEXT)


@pytest.fixture
def scorer(model, tokenizer):
    return scorer_for(model, tokenizer, max_tokens=2000)


def test_a_long_chain_is_scored_in_windows_that_keep_the_question_and_the_step_before(
    model, scorer
):
    steps = [words(45, seed) for seed in range(7)]
    first, second = baseline_scores(model, scorer.encoder, QUESTION, [steps[:4], steps[3:]])
    reply = score(scorer, candidates=[["Short."], steps])
    assert reply.scores[1:] == close_to([first + second[1:]])
    assert reply.windowed == [1]


def test_a_step_longer_than_the_context_scores_as_its_worst_part(model, scorer):
    step = words(400)
    middle = (len(step) + 1) // 2
    parts = baseline_scores(model, scorer.encoder, QUESTION, [[step[:middle]], [step[middle:]]])
    reply = score(scorer, candidates=[[step]])
    assert reply.scores == close_to([min(parts)])
    assert reply.windowed == [0]


@pytest.mark.parametrize("format", ["versaprm", "math-shepherd", "rlhflow", "skywork", "starter"])
def test_windows_fit_and_score_every_character_once(tokenizer, format):
    encoder = Encoder(FORMATS[format], tokenizer)
    rng = random.Random(0)
    for _ in range(20):
        steps = [
            "".join(rng.choices("§§ \n🙂7", k=rng.choice([0, 5, 30, 300])))
            for _ in range(rng.randint(1, 8))
        ]
        windows = list(Windower(encoder, window_size=64).windows(steps))
        assert max(len(window.tokens) for window in windows) <= 64
        seen = {}
        for index, encoded in (scored for window in windows for scored in window.scored):
            seen[index] = seen.get(index, 0) + tokenizer.decode(encoded.tokens).count("§")
        assert list(seen.items()) == [(i, step.count("§")) for i, step in enumerate(steps)]


@pytest.mark.parametrize(("turns", "dropped"), [(2, 0), (7, 4), (500, 497)])
def test_a_long_conversation_loses_its_oldest_turns(scorer, turns, dropped):
    history = [f"User: {words(45, seed)}" for seed in range(turns)]
    reply = score(scorer, history=history)
    kept = score(scorer, question="\n\n".join([*history[dropped:], QUESTION]))
    assert reply.dropped_turns == dropped
    assert reply.scores == close_to(kept.scores)


def test_a_candidates_scores_do_not_depend_on_how_long_the_others_are(scorer):
    history = [f"User: {words(45, seed)}" for seed in range(7)]
    alone = score(scorer, history=history, candidates=CANDIDATES[:1])
    together = score(scorer, history=history, candidates=[CANDIDATES[0], [words(300)]])
    assert together.scores[:1] == close_to(alone.scores)


@pytest.mark.parametrize("length", [CONTEXT - 10, 100_000])
def test_a_question_that_fills_the_context_is_refused(scorer, length):
    with pytest.raises(CallError, match=r"^context: .*256 tokens"):
        score(scorer, question=words(length))


def test_the_token_cap_counts_shared_text_once(scorer):
    assert len(score(scorer, candidates=[[words(200)]] * 50).scores) == 50
    with pytest.raises(CallError, match=r"^token_cap: .*distinct tokens, and the cap is 2000"):
        score(scorer, candidates=[[words(200, seed)] for seed in range(11)])
