"""The signals that come from a candidate's form and from the lexicon."""

from collections.abc import Sequence

import numpy as np

from ..lexicon.base import RELATION_SIGNALS, WORD_SIGNALS, Lexicon, Pairs
from ..types import PARTS_OF_SPEECH
from .shortlist import Shortlist

FORM_SIGNALS = ("phrase", "same_start", "same_end", "length")
SENSE_SIGNALS = ("sense_prior", "sense_support", "sense")
# The support that a sense keeps when none of the model's words belongs to it.
_LEAST_SUPPORT = 0.01


def add_signals(shortlist: Shortlist, lexicon: Lexicon) -> None:
    own, pos = shortlist.reading[:2]
    lemmas = [candidate.lemma for candidate in shortlist.candidates]
    start = own[:4]
    rows = [
        (
            " " in lemma,
            lemma[:4] == start,
            lemma.endswith(own) or own.endswith(lemma),
            len(lemma) ** 0.5,
        )
        for lemma in lemmas
    ]
    _add_columns(shortlist, FORM_SIGNALS, rows)
    if lexicon.has_relations:
        _add_columns(
            shortlist, WORD_SIGNALS, [lexicon.word_signals(lemma, pos) for lemma in lemmas]
        )
        shortlist.context |= zip(
            (f"target_{name}" for name in WORD_SIGNALS), lexicon.word_signals(own, pos)
        )
        shortlist.context |= {f"target_{each.lower()}": pos == each for each in PARTS_OF_SPEECH}
        _add_relations(shortlist, lexicon, lemmas)


def _add_columns(shortlist: Shortlist, names: Sequence[str], rows: Sequence | np.ndarray) -> None:
    shortlist.signals.update(zip(names, np.asarray(rows, np.float32).reshape(-1, len(names)).T))


def _add_relations(shortlist: Shortlist, lexicon: Lexicon, lemmas: list[str]) -> None:
    related = lexicon.relate(Pairs([shortlist.reading], np.zeros(len(lemmas), int), lemmas))
    priors, ties = related.priors[0], related.ties
    if not priors.any():
        names = (*RELATION_SIGNALS, *SENSE_SIGNALS)
        return _add_columns(shortlist, names, np.zeros((len(lemmas), len(names))))
    _add_columns(shortlist, RELATION_SIGNALS, related.signals)
    # Which sense is meant here? The one whose words the model believes in, leaving out the
    # candidate's own vote. Both are [candidates, senses].
    votes = shortlist.belief[:, None] * ties
    support = np.maximum(votes[: shortlist.pooled].sum(0) - votes, 0)
    meant = np.sqrt(priors) * (support + _LEAST_SUPPORT)
    meant /= meant.sum(1, keepdims=True)
    sums = np.array([ties @ priors, (ties * support).sum(1), (ties * meant).sum(1)])
    _add_columns(shortlist, SENSE_SIGNALS, np.sqrt(sums + 1e-6).T)
