"""The limits on a text from outside, to be checked before it is tokenised."""

import re

from spacy.tokenizer import Tokenizer

LONGEST_TEXT = 1_000_000  # spaCy's own limit
# spaCy's tokenizer takes one mark at a time off the ends of a stretch without whitespace, and
# searches the whole stretch again each time.
LONGEST_STRETCH = 50_000
MOST_MARKS_IN_A_ROW = 1_000

_MARK = re.compile(r"[\W_]")
_MARKS = re.compile(r"[\W_](?:[A-Za-z]{0,2}[\W_])*")  # 's and US$ are taken off too


def check_size(text: str) -> None:
    """Raise a ValueError for a text that no Doc can or should hold."""
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"The text is over {LONGEST_TEXT:,} characters long. Split it.")
    if text.encode("utf-8", "replace").decode() != text:
        raise ValueError("The text holds half of a surrogate pair. Remove it.")


def check_text(text: str, tokenizer: object = None) -> None:
    """Raise a ValueError for what check_size refuses, and what would stall `nlp.tokenizer`."""
    check_size(text)
    if tokenizer is not None and not isinstance(tokenizer, Tokenizer):
        return  # Chinese, for one, has no spaces, and a tokenizer of its own
    for stretch in (each for each in text.split() if len(each) > MOST_MARKS_IN_A_ROW):
        if len(stretch) > LONGEST_STRETCH:
            raise ValueError(
                f"The text has over {LONGEST_STRETCH:,} characters without a space. Break them up."
            )
        if any(len(_MARK.findall(run)) > MOST_MARKS_IN_A_ROW for run in _MARKS.findall(stretch)):
            raise ValueError(
                f"The text has over {MOST_MARKS_IN_A_ROW:,} punctuation marks or symbols in a "
                "row. Shorten that run, or put spaces in it."
            )
