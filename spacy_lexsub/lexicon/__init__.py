"""What is known about words apart from any sentence, per language."""

from functools import cache

from .base import Lexicon
from .en import English

_LEXICONS: dict[str, type[Lexicon]] = {"en": English}


@cache
def lexicon_for(language: str) -> Lexicon:
    """The language's lexicon. Its data is read when first needed."""
    return _LEXICONS.get(language, Lexicon)()


def language_of_model(name: str) -> str | None:
    """The one language that a model of this name knows, if a lexicon says so."""
    return next((language for language, each in _LEXICONS.items() if name in each.models), None)
