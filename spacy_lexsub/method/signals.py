"""The signals that come from a candidate's form and from the lexicon."""

from collections.abc import Sequence

import numpy as np

from ..lexicon.base import WORD_SIGNALS, Lexicon
from ..lexicon.relations import RELATION_SIGNALS
from ..lexicon.tables import PARTS_OF_SPEECH
from .shortlist import Shortlist

FORM_SIGNALS = ("several_pieces", "phrase", "in_sentence", "same_start", "same_end", "length")


def add_signals(shortlist: Shortlist, lexicon: Lexicon) -> None:
    present, lemma = frozenset(shortlist.target.window.ids), shortlist.reading.lemma
    rows = [
        (
            len(c.pieces) > 1,
            " " in c.lemma,
            present.issuperset(c.pieces),
            c.lemma[:4] == lemma[:4],
            c.lemma.endswith(lemma) or lemma.endswith(c.lemma),
            len(c.lemma) ** 0.5,
        )
        for c in shortlist.candidates
    ]
    _add_columns(shortlist, FORM_SIGNALS, rows)
    if lexicon.has_relations:
        _add_lexical(shortlist, lexicon)


def _add_columns(shortlist: Shortlist, names: Sequence[str], rows: Sequence | np.ndarray) -> None:
    shortlist.signals.update(zip(names, np.asarray(rows, np.float32).reshape(-1, len(names)).T))


def _add_lexical(shortlist: Shortlist, lexicon: Lexicon) -> None:
    reading = shortlist.reading
    lemmas = [candidate.lemma for candidate in shortlist.candidates]
    _add_columns(shortlist, WORD_SIGNALS, [lexicon.word_signals(w, reading.pos) for w in lemmas])
    own = dict(zip(WORD_SIGNALS, lexicon.word_signals(reading.lemma, reading.pos)))
    shortlist.context |= {f"target_{name}": own[name] for name in ("rarity", "uses", "senses")}
    shortlist.context |= {f"target_{pos.lower()}": reading.pos == pos for pos in PARTS_OF_SPEECH}

    relations, width = lexicon.relations(reading), len(RELATION_SIGNALS)
    if relations is None or not lemmas:
        described, priors = np.zeros((len(lemmas), width), np.float32), np.zeros(0, np.float32)
    else:
        described, priors = np.array([relations.describe(w) for w in lemmas]), relations.priors
    _add_columns(shortlist, RELATION_SIGNALS, described[:, :width])
    shortlist.ties, shortlist.priors = described[:, width:], priors
