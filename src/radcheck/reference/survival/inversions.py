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
    total, running = np.zeros(u.shape), np.zeros((n + 1, *u.shape[1:]))
    for bit in reversed(range(bits)):
        is_one = (tagged & (1 << (32 + bit))).astype(bool)
        (zeros,), (ones,) = (~is_one).nonzero(), is_one.nonzero()
        order, split = np.concatenate([zeros, ones]), len(zeros)
        tagged = tagged.take(order)
        u, v, total = u.take(order, axis=0), v.take(order, axis=0), total.take(order, axis=0)
        np.add.accumulate(u[split:], out=running[1 : len(ones) + 1])
        total[:split] += v[:split] * running.take(zeros - places[:split], axis=0)
        np.add.accumulate(v[:split], out=running[1 : split + 1])
        total[split:] -= u[split:] * running.take(ones - places[: len(ones)], axis=0)

    final = _bits_reversed(bits).take(tagged >> 32)
    before, through = _block_offsets(final, u, v, bits).take(final, axis=1)
    result = np.empty_like(total)
    result[tagged & 0xFFFFFFFF] = total - v * before + u * through
    return result


def totals_by(keys: Integers, values: Floats, size: int = 0) -> Floats:
    """The sum of the values, or of each column of them, for every key."""
    size = size or int(keys.max()) + 1
    return sum_by(keys, size, values) if values.ndim == 1 else sum_by(keys, size, X=values)


def _bits_reversed(bits: int) -> Integers:
    """Each number of so many bits, read backwards."""
    return np.arange(1 << bits).reshape([2] * bits).T.ravel()


def _block_offsets(keys: Integers, u: Floats, v: Floats, bits: int) -> Floats:
    """By key, summed over the bits: the 1s in earlier blocks, and the 0s up to its block's end.

    The keys have their bits reversed, which is the order that the moves leave the blocks in.
    """
    totals = np.array([totals_by(keys, u, 1 << bits), totals_by(keys, v, 1 << bits)])
    offsets = np.zeros(totals.shape)
    for bit in range(bits):
        half = 1 << (bits - bit - 1)
        zeros, ones = totals[:, :half], totals[:, half:]
        before, through = offsets.reshape(2, 1 << bit, 2, half, *u.shape[1:])
        before[:, 0, 1:] += np.add.accumulate(ones[0, :-1])
        through[:, 1] += np.add.accumulate(zeros[1])
        totals = zeros + ones
    return offsets
