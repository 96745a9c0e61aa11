"""Slots from sentences with a [bracketed] target, and words in the target's form."""

import re

import numpy as np

from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.lexicon.base import Pairs, Reading, Slot

ENGLISH = lexicon_for("en")


def slot_of(sentence):
    """The target may carry a part of speech or a tag: "[linked/VBN]", "[black/NOUN]"."""
    left, word, label, right = re.fullmatch(r"(.*)\[([^/]+)/?(.*)\](.*)", sentence).groups()
    before, after = (tuple(re.findall(r"'s|\w+|\S", side.lower())) for side in (left, right))
    word = word.lower()
    pos = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}.get(label[:2], label or None)
    known = Reading("", pos, label if label != pos else None)
    return Slot(word, ENGLISH.read(word, known, before[-3:], []), before[-6:], after[:6])


def in_place(lemma, slot):
    lemma = lemma.replace("_", " ")
    return ENGLISH.inflect(lemma, slot.reading.tag, force=True), lemma, slot


def frame_signals(words, lemmas, slot, lexicon=ENGLISH):
    pairs = Pairs([slot.reading], np.zeros(len(words), int), lemmas)
    return lexicon.frame_signals(pairs, words, [slot])


def offered(nlp, sentence, top_k):
    start, end = sentence.index("["), sentence.index("]") - 1
    with nlp.select_pipes(disable=["lexsub"]):
        doc = nlp(sentence.replace("[", "").replace("]", ""))
    found = nlp.get_pipe("lexsub").suggest(doc.char_span(start, end), top_k=top_k)
    return {each.text.lower() for each in found}
