"""A text to make variants of, with what is known of it outside its Doc."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..text.limits import check_text

Range = tuple[int, int]  # of characters


class Item(NamedTuple):
    doc: Doc
    label: Any = None
    # What is annotated, and so must stay.
    kept: Sequence[Range] = ()
    # The tokens of a file that has its own, in order. Each must stay one token.
    tokens: Sequence[Range] = ()


def tokenised(nlp: Language, text: str) -> Doc:
    check_text(text, nlp.tokenizer)
    return nlp.make_doc(str(text))  # spaCy refuses numpy's strings
