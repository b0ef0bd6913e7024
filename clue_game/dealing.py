"""Counting deals hand by hand, over subsets of the cards whose holder is not known.

A layer lists the subsets that the hands so far can take up, and in how many ways. `scratch` has a
place for every subset, and is all zeros between calls.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from treasurehunt.arrays import Floats, Ints
from treasurehunt.jit import inline, kernel, reseed, uniform


class Layer(NamedTuple):
    sets: Ints
    ways: Floats


@kernel
def list_hands(
    cards: Ints, slots: Ints, size: int, has: int, some: Ints, kinds: Ints, out: Ints
) -> int:
    """Each way to add `size` of these cards to `has`: as a mask of the deck, and of the slots.

    A hand has a card from each mask in `some`, and from each row of `kinds` that many.
    """
    count, choice = 0, (1 << size) - 1
    while choice < 1 << len(cards):
        hand, subset, left, fits = has, 0, choice, True
        while left:
            hand, subset = hand | cards[trailing_zeros(left)], subset | slots[trailing_zeros(left)]
            left &= left - 1
        for mask in some:
            fits &= hand & mask != 0
        for row in range(len(kinds)):
            left, number = hand & kinds[row, 0], 0
            while left:
                left, number = left & (left - 1), number + 1
            fits &= number == kinds[row, 1]
        out[0, count], out[1, count] = hand, subset
        count += fits
        if size == 0:
            break
        carried = choice + (choice & -choice)  # The next number with as many bits.
        choice = carried | (choice ^ carried) >> (trailing_zeros(choice) + 2)
    return count


@kernel
def index_hands(hands: Ints, without: Ints) -> None:
    """Row k + 1 gets a bit for each hand that lacks card k, and row 0 one for each hand."""
    for number, hand in enumerate(hands):
        for row in range(len(without)):
            without[row, number >> 6] |= (~(hand << 1) >> row & 1) << (number & 63)


@inline
def _clear_of(taken: int, without: Ints, word: int) -> int:
    """A bit for each of 64 hands that shares no card with a subset."""
    fitting = without[0, word]
    while taken:
        fitting &= without[np.uint64(trailing_zeros(taken) + 1), word]
        taken &= taken - 1
    return int(fitting)


@kernel
def deal(layer: Layer, hands: Layer, without: Ints, scratch: Floats, out: Layer) -> int:
    """The layer after one more hand. Returns its length."""
    count = 0
    for index, taken in enumerate(layer.sets):
        ways = layer.ways[index]
        for word in range(without.shape[1]):
            fitting = _clear_of(taken, without, word)
            while fitting:
                hand = np.uint64(64 * word + trailing_zeros(fitting))
                union, fitting = np.uint64(taken | hands.sets[hand]), fitting & (fitting - 1)
                out.sets[np.uint64(count)] = union
                before, more = scratch[union], ways * hands.ways[hand]
                count += (before == 0) & (more > 0)
                scratch[union] = before + more
    for index in range(count):
        out.ways[index], scratch[out.sets[index]] = scratch[out.sets[index]], 0.0
    return count


@kernel
def gather(
    layer: Layer, hands: Layer, without: Ints, scratch: Floats, onward: Floats, totals: Floats
) -> None:
    """With the ways to finish from each subset in `scratch`, add up those from the layer's.

    `totals` gets the ways for each hand, but for its own weight.
    """
    for index, taken in enumerate(layer.sets):
        ways, total = layer.ways[index], 0.0
        for word in range(without.shape[1]):
            fitting = _clear_of(taken, without, word)
            while fitting:
                hand = np.uint64(64 * word + trailing_zeros(fitting))
                rest, fitting = (
                    scratch[np.uint64(taken | hands.sets[hand])],
                    fitting & (fitting - 1),
                )
                total += rest * hands.ways[hand]
                totals[hand] += rest * ways
        onward[index] = total


@kernel
def draw(left: Ints, ways: Floats, hands: Layer, scratch: Floats, seed: int, chosen: Ints) -> None:
    """Take a random hand out of each subset, leaving one of the layer that is in `scratch`."""
    reseed(seed)
    for index in range(len(left)):
        mark, subset = uniform() * ways[index], left[index]
        for hand, cards in enumerate(hands.sets):
            if subset & cards == cards and scratch[subset ^ cards] * hands.ways[hand] > 0:
                chosen[index] = hand
                mark -= scratch[subset ^ cards] * hands.ways[hand]
                if mark < 0:
                    break
        left[index] ^= hands.sets[chosen[index]]
        ways[index] = scratch[left[index]]
