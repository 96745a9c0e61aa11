"""Which words of a text may change, and into what, with its facts and labels staying true."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from spacy.tokens import Span, Token

from ..lexicon import lexicon_for
from ..lexicon.base import clean
from ..text.articles import article_before
from ..text.marks import HIDDEN
from ..text.markup import WORD, page_of, prose_range, prose_text
from ..text.targets import SPAN_KEY
from ..text.words import is_name, opens_sentence
from ..types import Substitute
from .items import Item

_WORDS_AROUND = 6
# What a spreadsheet would take for a formula, at the start of a cell.
_FORMULA = re.compile(r"^-|[=+@]")
# On the Zipf scale: a word this rare, and this much harder than the old one, is out of its place.
_RARE, _MUCH_HARDER = 3.3, 1.3


class Guards:
    """For one text."""

    def __init__(self, item: Item, protect: Sequence[str]) -> None:
        self._item, doc = item, item.doc
        self._doc, self._lexicon = doc, lexicon_for(doc.lang_)
        self._words = [clean(_visible(token)).lower() for token in doc]
        self._labelled = self._labelled_tokens(protect)
        self._mostly_lower = 2 * sum(t.is_lower for t in doc) > sum(t.is_alpha for t in doc)

    def _labelled_tokens(self, protect: Sequence[str]) -> set[int]:
        """Those in an entity, a labelled span, or a protected word or phrase."""
        doc, words = self._doc, self._words
        found = {token.i for token in doc if token.ent_type}
        for key, group in doc.spans.items():
            for span in group:
                if span.label or key != SPAN_KEY:
                    found.update(range(span.start, span.end))
        for start, end in self._item.kept:
            found.update(t.i for t in doc.char_span(start, end, alignment_mode="expand") or ())
        protected = {form for word in protect for form in self._lexicon.forms(clean(word).lower())}
        # By their words, since a tokenizer may or may not cut "e-mail" and "can't".
        phrases = {tuple(_parts(form)) for form in protected} - {()}
        parts = [(part, i) for i, word in enumerate(words) for part in _parts(word)]
        for length in set(map(len, phrases)):
            for at in range(len(parts) - length + 1):
                texts, tokens = zip(*parts[at : at + length])
                if texts in phrases:
                    found.update(range(tokens[0], tokens[-1] + 1))
        return found

    def may_go(self, span: Span) -> bool:
        # Repairing an article must not touch a label either.
        article = article_before(span, self._lexicon)
        start, end = prose_range(span)
        page = page_of(self._doc)
        return not (
            self._labelled.intersection(range(span.start, span.end))
            or (article is not None and article.i in self._labelled)
            or (span.end in self._labelled and page.text.startswith(("'", "’"), end))  # nor "'s"
            or not self._is_in_one_token(start, end)
            or any(token.is_sent_start for token in span[1:])
            or page.prose[start:end] != page.text[start:end]  # markup
            or is_name(span, self._lexicon)
            or self._may_be_a_name(span)
            or self._states_a_fact(span, prose_text(span))
            or self._is_part_of_a_quantity(span)
        )

    def may_come(self, span: Span, new: Substitute) -> bool:
        # A substitute of as many words keeps every token's gold tag and head true.
        tagged = any(token.tag or token.pos or token.has_dep() for token in span)
        return not (
            (tagged and new.text.count(" ") + 1 != len(span))
            or (self._item.tokens and " " in new.text)
            or _FORMULA.search(new.text)
            or (prose_text(span).islower() and not new.text.islower())  # a name
            or self._states_a_fact(span, new.text)
            or self._is_stilted(prose_text(span), new.text)
        )

    def _may_be_a_name(self, span: Span) -> bool:
        """As in "a SWIFT transfer". A writer can refuse a substitute, but nobody reads variants."""
        text = prose_text(span)
        capitals = text[1:] if opens_sentence(span[0]) else text
        return (
            self._lexicon.capitalises_names and self._mostly_lower and capitals != capitals.lower()
        )

    def _is_stilted(self, old: str, new: str) -> bool:
        """As "journeying" is for "traveling". The labels refuse common words, and leave such."""
        lexicon = self._lexicon
        if not lexicon.has_ease:
            return False
        words = (clean(text).lower() for text in (old, new))
        was, now = (lexicon.ease(word, lexicon.lemma(word), None).overall for word in words)
        return now < min(_RARE, was - _MUCH_HARDER)

    def _is_in_one_token(self, start: int, end: int) -> bool:
        if not (tokens := self._item.tokens):
            return True
        after = bisect_right(tokens, start, key=lambda token: token[0])
        return after > 0 and end <= tokens[after - 1][1]

    def _states_a_fact(self, place: Span, text: str) -> bool:
        """Whether, in that place, it has a negation, a quantity or a word for a group of people."""
        lexicon, words = self._lexicon, clean(text).lower().split()
        before, after = self._around(place)
        return any(
            lexicon.is_negation(word)
            or any(map(self._is_quantity, _parts(word)))
            or lexicon.names_group(word, (*before, *words[:i]), (*words[i + 1 :], *after))
            for i, word in enumerate(words)
        )

    def _is_part_of_a_quantity(self, span: Span) -> bool:
        """As in "two tablets", "last week" and "over $200"."""
        earlier, later = self._around(span)
        before, after = earlier[-1] if earlier else "", later[0] if later else ""
        if span[0].is_stop and (self._is_number(after) or self._doc.vocab[after].is_currency):
            return True
        return self._is_number(before) or (self._is_quantity(after) and not self._is_number(after))

    def _around(self, span: Span) -> tuple[list[str], list[str]]:
        """The words on each side, less the tokens that are only spaces or markup."""
        before = self._words[max(0, span.start - _WORDS_AROUND) : span.start]
        after = self._words[span.end : span.end + _WORDS_AROUND]
        return [word for word in before if word], [word for word in after if word]

    def _is_number(self, word: str) -> bool:
        return bool(word) and (word[0].isdigit() or self._doc.vocab[word].like_num)

    def _is_quantity(self, word: str) -> bool:
        return self._is_number(word) or self._lexicon.is_quantity(word)


def _visible(token: Token) -> str:
    page, place = page_of(token.doc), slice(*prose_range(token))
    return "".join(
        char for char, mark in zip(page.text[place], page.prose[place]) if mark != HIDDEN
    )


def _parts(text: str) -> list[str]:
    return [part for word in WORD.findall(text) for part in word.split("-")]
