"""A stretch of a Doc as a reader sees it: without its markup, and with hyphenated words whole."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

from spacy.tokens import Doc, Span, Token

from ..lexicon.base import Lexicon, Phrasing, Word, clean
from .marks import BREAK, HIDDEN, OPAQUE
from .markup import UNSEEN, WORD, page_of
from .words import HYPHENS, in_headline, opens_sentence

_PART = re.compile(f"{WORD.pattern}|{OPAQUE}+|[^\\s{HIDDEN}{BREAK}]")
_GAP = re.compile(f"{BREAK}|\n\\s*\n")


class Passage:
    """Offsets are those of the Doc's text."""

    def __init__(self, context: Span, lexicon: Lexicon, *, keep_markup: bool = False) -> None:
        self._lexicon, self._page = lexicon, page_of(context.doc)
        _, prose, has_markup = self._page
        strip = has_markup and not keep_markup
        stripped = False
        # Each part is a token, or what is left of one.
        self._parts: list[tuple[int, int, Token | None]] = []
        for token in context:
            start, end = token.idx, token.idx + len(token)
            if strip and _needs_cutting(prose[start:end]):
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
            if start == done and _hyphen_at(prose, start):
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
        capital = text[0].isupper() and not text.isupper()
        if text[0].isupper() and in_headline(token, self._lexicon):
            return Word(lower, capital="headline")
        kind = "" if not capital else "opening" if opens_sentence(token) else "inner"
        if not token.dep:
            return Word(lower, kind, token.pos_)
        children = tuple(child.dep_ for child in token.children)
        return Word(lower, kind, token.pos_, token.dep_, children)


def _needs_cutting(token: str) -> bool:
    return bool(UNSEEN.search(token) or (OPAQUE in token and WORD.search(token)))


def _hyphen_at(prose: str, joint: int) -> bool:
    """Whether two tokens meet at a hyphen that has a letter or digit on both sides."""
    return any(
        0 < at < len(prose) - 1
        and prose[at] in HYPHENS
        and (prose[at - 1] + prose[at + 1]).isalnum()
        for at in (joint - 1, joint)
    )
