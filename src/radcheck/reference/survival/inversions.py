"""Weighted inversions of a sequence, in n·log(k) steps and linear memory."""

import numpy as np

from radcheck.reference.arrays import Floats, Integers


def inversions(keys: Integers, as_larger: Floats, as_smaller: Floats) -> Floats:
    """For each item, the weight of the inverted pairs that it belongs to.

    Items a before b are inverted if keys[a] > keys[b], and weigh as_larger[a]·as_smaller[b].

    Two keys first differ at one bit, where the larger has a 1. So go through the bits from the
    top, pairing each 0 with the 1s before it, then move the 0s to the front. Items that agree on
    all higher bits stay together in blocks, and only pairs within a block should count. Running
    totals ignore the blocks; the excess depends on the key alone, and is removed at the end.
    """
    n, bits = len(keys), int(keys.max()).bit_length()
    places = np.arange(n)
    # The key and the original place travel in one integer, to halve the shuffling.
    tagged, u, v, total = keys.astype(np.int64) << 32 | places, as_larger, as_smaller, np.zeros(n)
    running = np.zeros(n + 1)
    for bit in reversed(range(bits)):
        is_one = (tagged & (1 << (32 + bit))) != 0
        zeros, ones = np.flatnonzero(~is_one), np.flatnonzero(is_one)
        order, split = np.concatenate([zeros, ones]), len(zeros)
        tagged, u, v, total = tagged.take(order), u.take(order), v.take(order), total.take(order)
        np.cumsum(u[split:], out=running[1 : len(ones) + 1])
        total[:split] += v[:split] * running.take(zeros - places[:split])
        np.cumsum(v[:split], out=running[1 : split + 1])
        total[split:] -= u[split:] * running.take(ones - places[: len(ones)])

    result = np.empty(n)
    result[tagged & 0xFFFFFFFF] = total
    before, through = _block_offsets(keys, as_larger, as_smaller, bits)
    return result - as_smaller * before.take(keys) + as_larger * through.take(keys)


def _block_offsets(keys: Integers, u: Floats, v: Floats, bits: int) -> tuple[Floats, Floats]:
    """By key, summed over the bits: the 1s in earlier blocks, and the 0s up to its block's end."""
    totals = [(np.bincount(keys, u, 1 << bits), np.bincount(keys, v, 1 << bits))]
    for _ in range(bits - 1):
        totals.append(
            (totals[-1][0][::2] + totals[-1][0][1::2], totals[-1][1][::2] + totals[-1][1][1::2])
        )
    blocks, before, through = np.zeros(1, dtype=np.intp), np.zeros(1), np.zeros(1)
    for u_total, v_total in reversed(totals[:bits]):
        zero, one = 2 * blocks, 2 * blocks + 1
        before, through = np.repeat(before, 2), np.repeat(through, 2)
        before[zero] += np.cumsum(u_total[one]) - u_total[one]
        through[one] += np.cumsum(v_total[zero])
        blocks = np.concatenate([zero, one])
    return before, through
