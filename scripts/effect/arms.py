"""Turns a way of making variants into a training set of a fixed size."""

import random
from collections.abc import Callable, Sequence

from .data import Sentence

# Given the sentences, n and a seed, it makes up to n variants of each.
Arm = Callable[[Sequence[Sentence], int, int], list[list[Sentence]]]


def copies(train: Sequence[Sentence], n: int, seed: int) -> list[list[Sentence]]:
    return [[] for _ in train]


def drawing(variant: Callable[[Sentence, random.Random], Sentence]) -> Arm:
    def arm(train: Sequence[Sentence], n: int, seed: int) -> list[list[Sentence]]:
        generator = random.Random(seed)
        return [[variant(each, generator) for _ in range(n)] for each in train]

    return arm


def mixed(
    train: Sequence[Sentence], variants: Sequence[list[Sentence]], n: int, originals: int
) -> list[Sentence]:
    """Each sentence `originals` times, its variants, and a copy for each that is missing."""
    return [
        row
        for each, made in zip(train, variants, strict=True)
        for row in [each] * (originals + n - len(made)) + made
    ]
