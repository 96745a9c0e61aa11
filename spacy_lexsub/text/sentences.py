"""Which tokens are a target's context: its sentence, or a window if that is unknown or long."""

import math
from weakref import WeakSet

from spacy.tokens import Doc, Span

# In tokens. Without sentences, a target has at least the margin on either side, if the Doc does.
_WINDOW, _STRIDE, _MARGIN = 96, 64, 16
_LONGEST_SENTENCE = 256
_LONG_DOC = 5_000

# Long Docs that had no sentences when last looked at. It takes a pass over a Doc to find that out.
_UNSEGMENTED: WeakSet[Doc] = WeakSet()


class Sentences:
    """The contexts in one Doc, for as long as its sentences do not change."""

    def __init__(self, doc: Doc) -> None:
        self._doc = doc
        self._known: bool | None = None
        self._asked = False
        self._last = (0, 0)

    def context(self, span: Span) -> tuple[int, int]:
        known = self._has_sentences(span)
        start, end = self._sentence(span) if known else (0, len(self._doc))
        if end - start <= (_LONGEST_SENTENCE if known else _WINDOW):
            return start, end
        last_stride = math.ceil((end - start - _WINDOW) / _STRIDE)
        start += min(max(span.start - start - _MARGIN, 0) // _STRIDE, last_stride) * _STRIDE
        return start, max(min(start + _WINDOW, end), span.end)

    def _sentence(self, span: Span) -> tuple[int, int]:
        start, end = self._last
        if not start <= span.start < end:
            sentence = span[0].sent
            start, end = self._last = sentence.start, sentence.end
        return start, end if span.end <= end else span[-1].sent.end

    def _has_sentences(self, span: Span) -> bool:
        if self._known is None:
            doc, first_question, self._asked = self._doc, not self._asked, True
            if first_question and doc in _UNSEGMENTED:
                # For one word, it is enough that nothing has been marked within a sentence of it.
                near = doc[max(span.start - _LONGEST_SENTENCE, 1) : span.end + _LONGEST_SENTENCE]
                if all(token.is_sent_start is None for token in near):
                    return False
            self._known = doc.has_annotation("SENT_START")
            if self._known:
                _UNSEGMENTED.discard(doc)
            elif len(doc) > _LONG_DOC:
                _UNSEGMENTED.add(doc)
        return self._known
