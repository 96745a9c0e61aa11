"""replace(): a new Doc with some words changed and its annotations carried over."""

import copy
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, cast

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup, Token

from ..lexicon import lexicon_for
from ..lexicon.base import Lexicon
from ..pipeline.extensions import holds_substitutes, set_edits
from ..text.targets import as_span
from ..types import Edit, Substitute
from .edits import main_edit, repairs

# Columns that a new token takes from an old one. An array keeps "missing" apart from "none".
_CARRIED: list[int | str] = [
    "TAG",
    "POS",
    "MORPH",
    "DEP",
    "LEMMA",
    "NORM",
    "ENT_IOB",
    "ENT_TYPE",
    "ENT_KB_ID",
    "ENT_ID",
]
_INSIDE, _BEGIN = 1, 3
_NO_START = 2**64 - 1  # -1, as the arrays are unsigned


@dataclass(frozen=True)
class _Change:
    """Some tokens, and their whole new text, with any markup that spaCy left in them."""

    span: Span
    text: str
    lemma: str | None = None


def replace(doc: Doc, substitutes: Mapping[Token | Span, str | Substitute]) -> Doc:
    """A new Doc with these replacements, and articles, possessives and capitals repaired.

    Doc._.lexsub_edits lists the changes. The given Doc is left as it is.
    """
    asked = [(_own(doc, as_span(target)), new) for target, new in substitutes.items()]
    asked.sort(key=lambda pair: pair[0].start)
    main = [main_edit(span, new) for span, new in asked]
    _check(doc, [_tokens_of(doc, edit) for edit in main])
    lemmas = {edit: new.lemma for edit, (_, new) in zip(main, asked) if isinstance(new, Substitute)}
    edits = _with_repairs([(span, e) for (span, _), e in zip(asked, main) if e.new != e.old])
    layout = _Layout(doc, _changes(doc, edits, lemmas), lexicon_for(doc.lang_))
    new = Doc(doc.vocab, layout.words, layout.spaces)
    if len(doc):
        _carry_tokens(doc, new, layout)
    _carry_the_rest(doc, new, layout)
    set_edits(new, edits)
    return new


def _own(doc: Doc, span: Span) -> Span:
    if span.doc is not doc or not len(span):
        raise ValueError(
            f"{span.text!r} is empty or from another Doc. Use this Doc's tokens and spans."
        )
    return span


def _tokens_of(doc: Doc, edit: Edit) -> Span:
    return cast(Span, doc.char_span(edit.start_char, edit.end_char, alignment_mode="expand"))


def _check(doc: Doc, spans: list[Span]) -> None:
    for first, second in zip(spans, spans[1:]):
        if first.end > second.start:
            raise ValueError(
                f"The edits of {first.text!r} and {second.text!r} overlap. Keep one of them."
            )
    phrase_around = {edge: span for span in spans for edge in range(span.start + 1, span.end)}
    if not phrase_around:
        return
    for other in chain(doc.ents, *doc.spans.values()):
        for span in filter(None, map(phrase_around.get, (other.start, other.end))):
            # An unlabelled span inside the edit is usually another target, and just grows with it.
            if other.label or other.start < span.start or other.end > span.end:
                raise ValueError(
                    f"The edit of {span.text!r} cuts across the edge of the entity or span "
                    f"{other.text!r} ({other.label_}). Replace all of that, "
                    "or words inside or outside it."
                )
    for edge, span in phrase_around.items():
        if doc[edge].is_sent_start:
            raise ValueError(
                f"The edit of {span.text!r} crosses a sentence boundary. Split it in two."
            )


def _with_repairs(asked: list[tuple[Span, Edit]]) -> list[Edit]:
    """What the user wrote for an article or a possessive stands."""
    edits = [edit for _, edit in asked]
    taken = {at for edit in edits for at in range(edit.start_char, edit.end_char)}
    edits += [
        repair
        for pair in asked
        for repair in repairs(*pair)
        if taken.isdisjoint(range(repair.start_char, repair.end_char))
    ]
    return sorted(edits, key=lambda edit: edit.start_char)


def _changes(doc: Doc, edits: list[Edit], lemmas: Mapping[Edit, str]) -> list[_Change]:
    """Edits that share a token, as a word and its possessive may, are one change."""
    groups: list[tuple[Span, list[Edit]]] = []
    for edit in edits:
        span = _tokens_of(doc, edit)
        if groups and groups[-1][0].end > span.start:
            earlier, shared = groups.pop()
            groups.append((doc[earlier.start : span.end], [*shared, edit]))
        else:
            groups.append((span, [edit]))
    changes = []
    for span, shared in groups:
        text, shift = span.text, span.start_char
        for edit in reversed(shared):
            text = text[: edit.start_char - shift] + edit.new + text[edit.end_char - shift :]
        changes.append(_Change(span, text, lemmas.get(shared[0])))
    return changes


class _Layout:
    """The new tokens, and how they correspond to the old."""

    def __init__(self, doc: Doc, changes: list[_Change], lexicon: Lexicon) -> None:
        self.words: list[str] = []
        self.spaces: list[bool] = []
        # For each new token, the old one that it takes its annotation from.
        self.sources: list[int] = []
        # For each old token, the range of new ones that hold it, and the one that heads those.
        self.starts, self.ends, self.heads = ([0] * len(doc) for _ in range(3))
        self.changes = changes
        done = 0
        for change in changes:
            for token in doc[done : change.span.start]:
                self._add(as_span(token), [token.text], 0)
            words, root = change.text.split(" "), _root(change.span)
            self._add(change.span, words, lexicon.head_of(words, root.pos_ or root.tag_))
            done = change.span.end
        for token in doc[done:]:
            self._add(as_span(token), [token.text], 0)

    def _add(self, span: Span, words: list[str], head: int) -> None:
        start = len(self.words)
        self.words += words
        self.spaces += [True] * (len(words) - 1) + [bool(span[-1].whitespace_)]
        self.sources += [_root(span).i] * len(words)
        for i in range(span.start, span.end):
            self.starts[i], self.ends[i], self.heads[i] = start, len(self.words), start + head


def _root(span: Span) -> Token:
    """The token that governs the span; without a parse, a first verb or else the last word."""
    if len(span) > 1 and all(token.has_dep() for token in span):
        return span.root
    return span[0] if span[0].pos_ == "VERB" or span[0].tag_.startswith("VB") else span[-1]


def _carry_tokens(doc: Doc, new: Doc, layout: _Layout) -> None:
    old = doc.to_array(_CARRIED)
    array: Any = old[layout.sources]
    columns = dict(zip(_CARRIED, array.T))
    heads = np.array([layout.heads[doc[i].head.i] for i in layout.sources])
    old_starts = doc.to_array("SENT_START")
    sentence_starts: Any = old_starts[layout.sources]
    has_sentences = doc.has_annotation("SENT_START")
    strings = doc.vocab.strings
    for change in layout.changes:
        first = change.span.start
        start, end, head = layout.starts[first], layout.ends[first], layout.heads[first]
        others = [i for i in range(start, end) if i != head]
        columns["NORM"][start:end] = [new[i].norm for i in range(start, end)]
        if columns["LEMMA"][head]:
            lemmas = (change.lemma or "").split(" ")
            if len(lemmas) != end - start or not change.lemma:
                lexicon, pos = lexicon_for(doc.lang_), _root(change.span).pos_
                lemmas = [lexicon.lemma(word.lower(), pos) for word in layout.words[start:end]]
            columns["LEMMA"][start:end] = [strings.add(lemma) for lemma in lemmas]
        iob = old[first, _CARRIED.index("ENT_IOB")]
        columns["ENT_IOB"][start:end] = _INSIDE if iob == _BEGIN else iob
        columns["ENT_IOB"][start] = iob
        # Nothing is known of the tags of a phrase's other words; they hang from its head.
        for name in ("TAG", "POS", "MORPH"):
            columns[name][others] = 0
        if columns["DEP"][head]:
            columns["DEP"][others], heads[others] = strings.add("dep"), head
        else:
            heads[start:end] = range(start, end)
        sentence_starts[start:end] = _NO_START if has_sentences and old_starts[first] else 0
        sentence_starts[start] = old_starts[first]
    if doc.has_annotation("DEP"):
        offsets = (heads - np.arange(len(heads))).astype(np.uint64)
        array = np.column_stack([array, offsets])
        new.from_array([*_CARRIED, "HEAD"], array)
    else:
        new.from_array(_CARRIED, array)
    if not doc.has_annotation("DEP", require_complete=True):
        new.from_array(["SENT_START"], sentence_starts)


def _carry_the_rest(doc: Doc, new: Doc, layout: _Layout) -> None:
    def moved(span: Span) -> Span:
        start = layout.starts[span.start] if span.start < len(doc) else len(new)
        end = layout.ends[span.end - 1] if len(span) else start
        return Span(new, start, end, span.label, kb_id=span.kb_id, span_id=span.id)

    for key, group in doc.spans.items():
        new.spans[key] = SpanGroup(
            new, name=group.name, attrs=copy.deepcopy(group.attrs), spans=[moved(s) for s in group]
        )
    new.cats = dict(doc.cats)

    # Extensions of tokens and spans are kept under character offsets.
    ends = [change.span.end_char for change in layout.changes]
    shifts = np.cumsum([0, *(len(c.text) - len(c.span.text) for c in layout.changes)]).tolist()
    for key, value in doc.user_data.items():
        if holds_substitutes(key):
            continue
        if isinstance(key, tuple) and len(key) >= 4 and key[0] == "._.":
            offsets = [at for at in key[2:4] if at is not None]
            edited = [
                layout.changes[i].span
                for at in offsets
                if (i := bisect_right(ends, at)) < len(ends)
            ]
            if any(span.start_char < at < span.end_char for span in edited for at in offsets):
                continue  # its token is gone
            moved_to = (
                at if at is None else at + shifts[bisect_right(ends, at)] for at in key[2:4]
            )
            key = (*key[:2], *moved_to, *key[4:])
        new.user_data[key] = copy.copy(value)
