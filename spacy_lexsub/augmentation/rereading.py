"""Judges a variant as a whole, since two good words can make a bad pair."""

from collections import defaultdict

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..editing.edits import moved
from ..editing.replace import replace
from ..pipeline.extensions import get_edits
from ..pipelines import lexsub_of, suggester_of
from ..text.markup import prose_range
from .drawing import Drawing, Swap

# Tokens on each side, where a text has no sentence marks.
_REACH = 48


def still_fine(nlp: Language, drawn: list[Swap], drawing: Drawing, min_score: float) -> list[Swap]:
    """The swaps that reach the floor in their sentence as those drawn before have left it."""
    kept: dict[int, list[Swap]] = defaultdict(list)
    for swap in drawn:
        sentence = drawing.sentence_of(swap)
        start = max(sentence.start, swap.start - _REACH)
        around = sentence.doc[start : min(sentence.end, swap.end + _REACH)]
        earlier = [e for e in kept[sentence.start] if start <= e.start and e.end <= around.end]
        if not earlier or _reaches(nlp, around, earlier, swap, min_score):
            kept[sentence.start].append(swap)
    return [swap for swaps in kept.values() for swap in swaps]


def _reaches(nlp: Language, around: Span, earlier: list[Swap], swap: Swap, floor: float) -> bool:
    doc = Doc(nlp.vocab, [t.text for t in around], [bool(t.whitespace_) for t in around])

    def place(each: Swap) -> Span:
        return doc[each.start - around.start : each.end - around.start]

    changed = replace(doc, {place(each): each.new for each in earlier})
    start, end = (moved(at, get_edits(changed)) for at in prose_range(place(swap)))
    names = nlp.pipe_names
    changed = nlp(changed, disable=names[names.index(lexsub_of(nlp).name) :])
    if not (target := changed.char_span(start, end, alignment_mode="expand")):
        return False
    (ranked,) = suggester_of(nlp).rank([target], [[swap.new.text]], inflect=False)
    return any(each.score >= floor for each in ranked.substitutes)
