"""Causal attention that reads the KV cache through its slots, written for the Triton compiler.

It is FlashAttention's algorithm: a softmax that is kept up to date over blocks of keys. One program
takes one tile and one KV head. A tile is a few consecutive tokens of one chunk, and its rows are
those tokens times the query heads that share the KV head, so each key is loaded once for them all.
"""

import triton
import triton.language as tl


@triton.jit  # type: ignore[untyped-decorator]
def attend_tile(
    queries: tl.tensor,
    kv_cache: tl.tensor,
    kv_slots: tl.tensor,
    tiles: tl.tensor,
    output: tl.tensor,
    HEADS: tl.constexpr,
    KV_HEADS: tl.constexpr,
    HEAD_DIM: tl.constexpr,
    ROWS: tl.constexpr,
    KEYS: tl.constexpr,
) -> None:
    """`queries` and `output` are (tokens, HEADS, HEAD_DIM), and `tiles` is as `tiles_of` gives."""
    kv_head = tl.program_id(0)
    tile = tiles + tl.program_id(1) * 4
    first_token, count = tl.load(tile), tl.load(tile + 1)
    first_slot, position = tl.load(tile + 2), tl.load(tile + 3)
    if count > 0:
        GROUP: tl.constexpr = HEADS // KV_HEADS
        rows = tl.arange(0, ROWS)[:, None]
        token, head = rows // GROUP, kv_head * GROUP + rows % GROUP
        at = ((first_token + token) * HEADS + head) * HEAD_DIM + tl.arange(0, HEAD_DIM)[None, :]
        q = tl.load(queries + at, mask=token < count, other=0.0)

        highest = tl.full([ROWS], -float("inf"), tl.float32)
        total = tl.zeros([ROWS], tl.float32)
        weighted = tl.zeros([ROWS, HEAD_DIM], tl.float32)
        # The softmax is taken in base 2, so this includes log2(e).
        SCALE: tl.constexpr = HEAD_DIM**-0.5 * 1.4426950408889634
        # Whole blocks before the tile are seen by all its tokens, and need no mask.
        unmasked, end = position // KEYS * KEYS, position + count
        for masked in tl.static_range(2):
            for start in range(unmasked if masked else 0, end if masked else unmasked, KEYS):
                key = start + tl.arange(0, KEYS)
                # Past the end, the last key stands in, since other slots may hold anything.
                slot = tl.load(
                    kv_slots + first_slot + (tl.minimum(key, end - 1) if masked else key)
                )
                row = slot.to(tl.int64)[:, None] * (2 * KV_HEADS) + kv_head
                keys_at = kv_cache + row * HEAD_DIM + tl.arange(0, HEAD_DIM)[None, :]
                scores = tl.dot(q, tl.trans(tl.load(keys_at)))
                if masked:
                    scores = tl.where(key[None, :] <= position + token, scores, -float("inf"))

                new_highest = tl.maximum(highest, tl.max(scores, 1) * SCALE)
                weights = tl.exp2(scores * SCALE - new_highest[:, None])
                shrink = tl.exp2(highest - new_highest)
                values = tl.load(keys_at + KV_HEADS * HEAD_DIM)
                weighted = tl.dot(weights.to(q.dtype), values, weighted * shrink[:, None])
                total = total * shrink + tl.sum(weights, 1)
                highest = new_highest
        tl.store(output + at, (weighted / total[:, None]).to(q.dtype), mask=token < count)
