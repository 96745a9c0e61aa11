"""Draws sets of edits that go together: the surest first, and no two side by side."""

import math
import random
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, cycle, islice
from typing import NamedTuple

from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span

from ..lexicon import lexicon_for
from ..lexicon.base import clean
from ..text.targets import is_word
from ..types import Substitute

_TRIES_PER_VARIANT = 8
# A word that scores this much less than another is drawn 2.7 times less often.
_TEMPERATURE = 0.025
_ENDINGS = frozenset(Sentencizer.default_punct_chars)


class Swap(NamedTuple):
    """A substitute for a range of tokens."""

    start: int
    end: int
    new: Substitute


class Drawing:
    def __init__(self, doc: Doc, rate: float, generator: random.Random) -> None:
        self._doc, self._generator = doc, generator
        self._wanted = rate * sum(map(is_word, doc))
        self._sentence = _sentence_numbers(doc)
        # A no-break space or a second space is a token, but keeps no two words apart.
        self._place = list(accumulate(int(not token.is_space) for token in doc))
        self._present: dict[int, set[str]] = defaultdict(set)
        for token in doc:
            self._present[self._sentence[token.i]] |= self._lemmas(token.text)

    def _lemmas(self, text: str) -> set[str]:
        """Those of the content words."""
        lexicon, vocab = lexicon_for(self._doc.lang_), self._doc.vocab
        words = clean(text).lower().split()
        return {lexicon.lemma(word) for word in words if len(words) == 1 or not vocab[word].is_stop}

    def repeats_a_word(self, swap: Swap) -> bool:
        """As "big" would, for "huge" in "a big, huge house"."""
        own = {lemma for t in self._doc[swap.start : swap.end] for lemma in self._lemmas(t.text)}
        present = self._present[self._sentence[swap.start]]
        return not present.isdisjoint(self._lemmas(swap.new.text) - own)

    def sets(self, swaps: Sequence[Swap], n: int) -> Iterator[list[Swap]]:
        """Tries for n variants. Each is led by another swap, for as long as there is one."""
        swaps = sorted(swaps, key=lambda swap: (swap.start, swap.end, swap.new.text))
        for lead in islice(cycle(self._shuffled(swaps)), _TRIES_PER_VARIANT * n):
            wanted = int(self._wanted + self._generator.random())
            yield self._compatible([lead, *self._shuffled(swaps)], wanted) if wanted > 1 else [lead]

    def sentence_of(self, swap: Swap) -> Span:
        first, last = self._sentence[swap.start], self._sentence[swap.end - 1]
        return self._doc[bisect_left(self._sentence, first) : bisect_right(self._sentence, last)]

    def _shuffled(self, swaps: Sequence[Swap]) -> list[Swap]:
        """Drawn without replacement, each with a weight of exp(score / temperature)."""
        delay = self._generator.expovariate
        return sorted(
            swaps, key=lambda swap: math.log(delay(1) or 1) - swap.new.score / _TEMPERATURE
        )

    def _compatible(self, swaps: list[Swap], wanted: int) -> list[Swap]:
        drawn: list[Swap] = []
        # Each word was scored beside the old ones, so two new ones may not meet.
        near: set[int] = set()
        replaced: dict[tuple[int, str], str] = {}
        for swap in swaps:
            span, sentence = self._doc[swap.start : swap.end], self._sentence[swap.start]
            first, last = self._place[swap.start], self._place[swap.end - 1]
            if not near.isdisjoint(range(first, last + 1)):
                continue
            # Two words that differ must not become one.
            old, new = span.text.lower(), [(sentence, each) for each in self._lemmas(swap.new.text)]
            if any(replaced.get(each, old) != old for each in new):
                continue
            drawn.append(swap)
            if len(drawn) == wanted:
                break
            near.update(range(first - 1, last + 2))
            replaced |= dict.fromkeys(new, old)
        return drawn


def _sentence_numbers(doc: Doc) -> list[int]:
    if doc.has_annotation("SENT_START"):
        return list(accumulate(int(bool(token.is_sent_start)) for token in doc))
    ends = (int(token.text in _ENDINGS or "\n" in token.text) for token in doc[:-1])
    return list(accumulate(ends, initial=0))
