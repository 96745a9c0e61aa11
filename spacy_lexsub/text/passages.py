"""A stretch of a Doc as a reader sees it: without its markup, and with hyphenated words whole."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

from spacy.tokens import Doc, Span, Token

from ..lexicon.base import Lexicon, Phrasing, Word, clean
from .marks import BREAK, HIDDEN, OPAQUE
from .markup import UNSEEN, WORD, page_of
from .words import in_headline, joined_by_hyphen, opens_sentence

_PART = re.compile(f"{WORD.pattern}|{OPAQUE}+|[^\\s{HIDDEN}{BREAK}]")
_GAP = re.compile(f"{BREAK}|\n\\s*\n")


class Passage:
    """Offsets are those of the Doc's text."""

    def __init__(self, context: Span, lexicon: Lexicon, cut: re.Pattern[str] | None = UNSEEN):
        """Tokens that hold a mark of the pattern `cut` are taken apart."""
        self._lexicon, self._page = lexicon, page_of(context.doc)
        _, prose, has_markup = self._page
        stripped = False
        # Each part is a token, or what is left of one.
        self._parts: list[tuple[int, int, Token | None]] = []
        for token in context:
            start, end = token.idx, token.idx + len(token)
            if has_markup and cut and cut.search(prose, start, end):
                self._parts += [(*part.span(), None) for part in _PART.finditer(prose, start, end)]
                stripped = True
            else:
                self._parts.append((start, end, token))
        self._starts = [start for start, _, _ in self._parts]
        # What the encoder reads.
        self.span = self._as_doc(context.doc)[:] if stripped else context

    def _as_doc(self, doc: Doc) -> Doc:
        text, prose, _ = self._page
        words = [text[start:end] for start, end, _ in self._parts]
        following = [*self._starts[1:], 0]
        spaces = [
            bool(prose[end:next_start].strip(HIDDEN))
            for (_, end, _), next_start in zip(self._parts, following)
        ]
        return Doc(doc.vocab, words, spaces)

    def within(self, start: int, end: int) -> Span:
        """The tokens of `span` that hold these characters."""
        first = max(bisect_right(self._starts, start) - 1, 0)
        return self.span[first : bisect_left(self._starts, end)]

    def phrasal_verb(self, start: int, end: int) -> tuple[int, int] | None:
        """The characters of the verb and its adjacent particles, if these are in one."""
        found = self.phrasing.phrasal_verb(self.words_at(start, end)[0])
        _, starts, ends = self._words
        return found and (starts[found[0]], ends[found[1] - 1])

    def words_at(self, start: int, end: int) -> tuple[int, int]:
        """Which of the phrasing's words hold these characters."""
        _, starts, ends = self._words
        return bisect_right(ends, start), bisect_left(starts, end)

    @cached_property
    def phrasing(self) -> Phrasing:
        return self._lexicon.phrasing(self._words[0])

    @cached_property
    def _words(self) -> tuple[list[Word], list[int], list[int]]:
        text, prose, _ = self._page
        words: list[Word] = []
        starts: list[int] = []
        ends: list[int] = []
        for start, end, token in self._parts:
            if text[start:end].isspace():
                continue
            done = ends[-1] if ends else -2
            if start == done and joined_by_hyphen(prose, start):
                ends[-1] = end
                whole = clean(text[starts[-1] : end]).lower().replace("‐", "-").replace("‑", "-")
                words[-1] = Word(whole, words[-1].capital)
                continue
            word = self._word(text[start:end], token)
            if words and start - done > 1 and _GAP.search(prose, done, start):
                # No expression runs from one block or paragraph into the next.
                words.append(Word("."))
                starts.append(done)
                ends.append(done)
            words.append(word)
            starts.append(start)
            ends.append(end)
        return words, starts, ends

    def _word(self, text: str, token: Token | None) -> Word:
        lower = (text if text.isascii() else clean(text)).lower()
        if token is None:
            return Word(lower)
        kind = ""
        if text[0].isupper():
            if in_headline(token, self._lexicon):
                return Word(lower, "headline")
            if not text.isupper():
                kind = "opening" if opens_sentence(token) else "inner"
        if not token.dep:
            return Word(lower, kind, token.pos_)
        has_children = token.n_lefts or token.n_rights
        children = tuple(child.dep_ for child in token.children) if has_children else ()
        return Word(lower, kind, token.pos_, token.dep_, children)
