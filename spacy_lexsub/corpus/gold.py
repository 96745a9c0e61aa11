"""Adds a pipeline's annotations to a Doc without touching those that it came with."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup


def fill_in(gold: Doc, predicted: Doc) -> Doc:
    """`gold`, with what it lacks taken from `predicted`, which may have other tokens."""
    by_place = {(token.idx, len(token)): token for token in predicted}
    pairs = [(t, by_place[t.idx, len(t)]) for t in gold if (t.idx, len(t)) in by_place]
    for token, guess in pairs:
        token.tag, token.pos = token.tag or guess.tag, token.pos or guess.pos
        token.lemma = token.lemma or guess.lemma
        if not token.has_morph() and guess.has_morph():
            token.set_morph(guess.morph)  # type: ignore[attr-defined]
    if len(pairs) == len(gold) and not gold.has_annotation("DEP"):
        # A parse decides the sentences, so it is taken only if it agrees with the given ones.
        agrees = all(token.is_sent_start in (None, guess.is_sent_start) for token, guess in pairs)
        if agrees and predicted.has_annotation("DEP") and not any(t.has_head() for t in gold):
            parse: Any = predicted.to_array(["HEAD", "DEP"])
            gold.from_array(["HEAD", "DEP"], parse)
        elif agrees:
            for token, guess in pairs:
                token.is_sent_start = guess.is_sent_start
    if predicted.has_annotation("ENT_IOB") and not gold.has_annotation("ENT_IOB"):
        gold.set_ents(_moved(predicted.ents, gold))
    for name, group in predicted.spans.items():
        if name not in gold.spans:
            gold.spans[name] = SpanGroup(gold, name=name, spans=_moved(tuple(group), gold))
    gold.cats = gold.cats or predicted.cats
    for key, value in predicted.user_data.items():
        gold.user_data.setdefault(key, value)
    return gold


def _moved(spans: Iterable[Span], doc: Doc) -> list[Span]:
    found = (doc.char_span(s.start_char, s.end_char, s.label, s.kb_id, span_id=s.id) for s in spans)
    return [span for span in found if span is not None]
