import random
from collections import OrderedDict

import pytest

from stepvote_backend.engine.batch import ints
from stepvote_backend.engine.cache import PrefixCache, common_prefix_length


@pytest.mark.parametrize("capacity", [12, 40, 1000])
def test_the_tree_keeps_what_an_lru_list_of_every_prefix_would(capacity):
    rng = random.Random(capacity)
    cache, slot_of = PrefixCache(capacity), OrderedDict()
    for turn in range(2000):
        scope, tokens = rng.choice([b"a", b"b"]), rng.choices([0, 0, 0, 1], k=rng.randint(0, 12))
        prefixes = [(scope, *tokens[: end + 1]) for end in range(len(tokens))]
        cached = [slot_of[prefix] for prefix in prefixes if prefix in slot_of]
        assert cache.match_prefix(scope, ints(tokens)).tolist() == cached

        slots = cache.insert(scope, ints(tokens)).tolist()

        assert slots[: len(cached)] == cached
        assert not cache.logits.keys() & slots[len(cached) :]
        assert all(slot in cache.logits for slot in cached)
        cache.logits |= {slot: [turn] for slot in slots}
        for prefix, slot in reversed(list(zip(prefixes, slots, strict=True))):
            slot_of[prefix] = slot
            slot_of.move_to_end(prefix)
        while len(slot_of) > capacity:
            slot_of.popitem(last=False)
        assert sorted(slot_of.values()) == list(range(cache.size))


def test_a_common_prefix_ends_at_the_first_difference():
    for length in range(6):
        for same in range(length + 1):
            other = ints([7] * same + [8] * (length - same))
            assert common_prefix_length(ints([7] * length), other) == same
            assert common_prefix_length(other, ints([7] * (length + 2))) == same
