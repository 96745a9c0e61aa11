"""Finds the sentence of each labelled example, and picks the words to learn from there."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.lexicon.base import Reading

_CUES, _LEADING_CUES, _NO_RANK = 12, 3, 20
_LIKELIEST = 7


class Case(NamedTuple):
    start: int
    end: int
    # The lemmas that a ranker would be torn between, likeliest first, and whether each is fine.
    words: list[tuple[str, bool]]
    answered: bool


def cases_of(annotated: Iterable[dict], examples: Iterable[dict]) -> list[tuple[str, list[Case]]]:
    """The sentences that have examples, those with the most for their length first.

    An example keeps only its cues, which are the first lemmas that `annotate` wrote for it.
    """
    english, places = lexicon_for("en"), defaultdict(list)
    for record in annotated:
        for target in record["targets"]:
            cues = tuple(each["lemma"] for each in target["substitutes"][:_CUES])
            places[cues].append((record["text"], target["start"], target["end"]))
    found = defaultdict(list)
    for record in examples:
        counts = Counter(word for fine, _ in record["examples"] for word in fine)
        rates = english.swap_rates(Reading(record["lemma"], record["pos"]))
        for fine, cues in record["examples"]:
            if len(matches := places.get(tuple(cues), ())) == 1:
                text, start, end = matches[0]
                # Its own label has no say in which words are picked.
                words = _likeliest(record["shown"], cues, counts - Counter(fine), rates)
                found[text].append(Case(start, end, [(w, w in fine) for w in words], bool(fine)))
    return sorted(found.items(), key=lambda each: -len(each[1]) / len(each[0].split()))


def _likeliest(
    shown: list[str], cues: list[str], elsewhere: Mapping[str, int], rates: Mapping[str, float]
) -> list[str]:
    def promise(word: str) -> float:
        rank = cues.index(word) if word in cues else _NO_RANK
        seen = math.log(elsewhere.get(word, 0) + 0.15)
        return seen + 2 * rates.get(word, 0) - 1.2 * math.log(rank + 2)

    words = dict.fromkeys([*shown, *cues[:_LEADING_CUES], *elsewhere])
    return sorted(words, key=promise, reverse=True)[:_LIKELIEST]
