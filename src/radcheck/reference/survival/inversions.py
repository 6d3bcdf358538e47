"""Weighted inversions of a sequence, in n·log(k) steps and linear memory."""

import numpy as np

from radcheck.reference.arrays import Floats, Integers
from radcheck.reference.survival.risk_sets import sum_by


def inversions(keys: Integers, as_larger: Floats, as_smaller: Floats) -> Floats:
    """For each item, the weight of the inverted pairs that it belongs to.

    Items a before b are inverted if keys[a] > keys[b], and weigh as_larger[a]·as_smaller[b].
    The weights may have columns, each of which is a problem of its own.

    Two keys first differ at one bit, where the larger has a 1. So go through the bits from the
    top, pairing each 0 with the 1s before it, then move the 0s to the front. Items that agree on
    all higher bits stay together in blocks, and only pairs within a block should count. Running
    totals ignore the blocks; the excess depends on the key alone, and is removed at the end.
    """
    n, bits = len(keys), int(keys.max()).bit_length()
    places = np.arange(n)
    # The key and the original place travel in one integer, to save a shuffle.
    tagged, u, v = keys.astype(np.int64) << 32 | places, as_larger, as_smaller
    total, running = np.zeros_like(u), np.zeros((n + 1, *u.shape[1:]))
    for bit in reversed(range(bits)):
        is_one = (tagged & (1 << (32 + bit))) != 0
        zeros, ones = np.flatnonzero(~is_one), np.flatnonzero(is_one)
        order, split = np.concatenate([zeros, ones]), len(zeros)
        tagged = tagged.take(order)
        u, v, total = (each.take(order, axis=0) for each in (u, v, total))
        np.cumsum(u[split:], axis=0, out=running[1 : len(ones) + 1])
        total[:split] += v[:split] * running.take(zeros - places[:split], axis=0)
        np.cumsum(v[:split], axis=0, out=running[1 : split + 1])
        total[split:] -= u[split:] * running.take(ones - places[: len(ones)], axis=0)

    result = np.empty_like(total)
    result[tagged & 0xFFFFFFFF] = total
    before, through = _block_offsets(keys, as_larger, as_smaller, bits)
    return result - as_smaller * before[keys] + as_larger * through[keys]


def totals_by(keys: Integers, values: Floats, size: int = 0) -> Floats:
    """The sum of the values, or of each column of them, for every key."""
    size = size or int(keys.max()) + 1
    return sum_by(keys, size, values) if values.ndim == 1 else sum_by(keys, size, X=values)


def _block_offsets(keys: Integers, u: Floats, v: Floats, bits: int) -> tuple[Floats, Floats]:
    """By key, summed over the bits: the 1s in earlier blocks, and the 0s up to its block's end."""
    totals = [(totals_by(keys, u, 1 << bits), totals_by(keys, v, 1 << bits))]
    for _ in range(bits - 1):
        u_total, v_total = totals[-1]
        totals.append((u_total[::2] + u_total[1::2], v_total[::2] + v_total[1::2]))
    blocks, before, through = np.zeros(1, dtype=np.intp), np.zeros_like(u[:1]), np.zeros_like(u[:1])
    for u_total, v_total in reversed(totals[:bits]):
        zero, one = 2 * blocks, 2 * blocks + 1
        before, through = np.repeat(before, 2, axis=0), np.repeat(through, 2, axis=0)
        before[zero] += np.cumsum(u_total[one], axis=0) - u_total[one]
        through[one] += np.cumsum(v_total[zero], axis=0)
        blocks = np.concatenate([zero, one])
    return before, through
