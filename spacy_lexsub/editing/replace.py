"""replace(): a new Doc with some words changed and its annotations carried over."""

import copy
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup, Token

from ..lexicon import lexicon_for
from ..lexicon.base import Lexicon
from ..lexicon.case import case_of, recase
from ..pipeline.extensions import holds_substitutes, set_edits
from ..text.articles import article_before
from ..text.targets import as_span
from ..types import Edit, Substitute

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
    span: Span
    text: str
    lemma: str | None = None


def replace(doc: Doc, substitutes: Mapping[Token | Span, str | Substitute]) -> Doc:
    """A new Doc with these replacements, and "a" or "an" and capitals repaired around them.

    Doc._.lexsub_edits lists the changes. The given Doc is left as it is.
    """
    lexicon = lexicon_for(doc.lang_)
    changes = _checked(doc, [_change(doc, *pair) for pair in substitutes.items()])
    changes = [change for change in changes if change.text != change.span.text]
    changes = sorted(
        changes + _article_repairs(changes, lexicon), key=lambda change: change.span.start
    )
    layout = _Layout(doc, changes, lexicon)
    new = Doc(doc.vocab, layout.words, layout.spaces)
    if len(doc):
        _carry_tokens(doc, new, layout)
    _carry_the_rest(doc, new, layout)
    set_edits(new, [Edit(c.span.start_char, c.span.end_char, c.span.text, c.text) for c in changes])
    return new


def _change(doc: Doc, target: Token | Span, substitute: str | Substitute) -> _Change:
    span = as_span(target)
    if span.doc is not doc or not len(span):
        raise ValueError(
            f"{span.text!r} is empty or from another Doc. Use this Doc's tokens and spans."
        )
    if not isinstance(substitute, str | Substitute):
        raise TypeError(f"The new text for {span.text!r} must be a str or a Substitute.")
    text, lemma = (
        (substitute, None) if isinstance(substitute, str) else (substitute.text, substitute.lemma)
    )
    if not text or text != " ".join(text.split()):
        raise ValueError(
            f"The new text for {span.text!r} is {text!r}. "
            "Give words with single spaces between them."
        )
    case = case_of(span.text)
    if span.text == "I" and span.start and not span[0].is_sent_start:
        case = "lower"
    # A word with capitals of its own, such as "iPhone", keeps them.
    return _Change(span, recase(text, case) if text.split()[0].islower() else text, lemma)


def _checked(doc: Doc, changes: list[_Change]) -> list[_Change]:
    changes.sort(key=lambda change: change.span.start)
    for first, second in zip(changes, changes[1:]):
        if first.span.end > second.span.start:
            raise ValueError(
                f"The edits of {first.span.text!r} and {second.span.text!r} overlap. "
                "Keep one of them."
            )
    phrases = [change.span for change in changes if len(change.span) > 1]
    labelled = (
        [*doc.ents, *(span for group in doc.spans.values() for span in group)] if phrases else []
    )
    for span in phrases:
        for other in labelled:
            # An unlabelled span inside the edit is usually another target, and just grows with it.
            inside = span.start <= other.start and other.end <= span.end and not other.label
            if not inside and any(
                span.start < edge < span.end for edge in (other.start, other.end)
            ):
                raise ValueError(
                    f"The edit of {span.text!r} cuts across the edge of the entity or span "
                    f"{other.text!r} ({other.label_}). Replace all of that, "
                    "or words inside or outside it."
                )
        if any(token.is_sent_start for token in span[1:]):
            raise ValueError(
                f"The edit of {span.text!r} crosses a sentence boundary. Split it in two."
            )
    return changes


def _article_repairs(changes: list[_Change], lexicon: Lexicon) -> list[_Change]:
    edited = {token.i for change in changes for token in change.span}
    repairs = []
    for change in changes:
        article = article_before(change.span, lexicon)
        if article is not None and article.i not in edited:
            text = article_for(article, change.span, change.text, lexicon)
            if text != article.text:
                repairs.append(_Change(as_span(article), text, text.lower()))
    return repairs


def article_for(article: Token, target: Span, text: str, lexicon: Lexicon) -> str:
    """The article as it is written once `text` has replaced the target."""
    shouted = article.text.isupper() and (
        len(article) > 1 or case_of(target.text) == "upper" == case_of(text)
    )
    return recase(
        lexicon.article(text) or article.lower_, "upper" if shouted else case_of(article.text)
    )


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
