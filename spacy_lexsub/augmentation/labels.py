"""Which words belong to which labels, so that a variant does not drift into another class."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from ..lexicon import lexicon_for
from ..lexicon.base import clean
from ..text.markup import WORD


def label_key(label: Any) -> Hashable:
    """Several labels, as a list or as a Doc's cats, count together as one. None is no label."""
    if hasattr(label, "tolist"):  # numpy's and torch's values
        label = label.tolist()
    if isinstance(label, Mapping):
        if not label:
            return None
        if all(isinstance(value, int | float) for value in label.values()):
            label = {name for name, value in label.items() if value >= 0.5}
        else:
            label = list(label.items())
    if isinstance(label, str):
        return label.strip() or None
    if isinstance(label, set | frozenset | list | tuple):
        keys = tuple(map(label_key, label))
        # In a row of zeros and ones, the order is the meaning.
        is_row = isinstance(label, list | tuple) and all(isinstance(k, int | float) for k in keys)
        return keys if is_row else frozenset(keys)
    # NaN is not itself, and pandas' NA does not say.
    return label if (label == label) is True else None


class LabelledWords:
    """In how many texts of each label a word is found, as it is written and in any inflection."""

    def __init__(self, examples: Iterable[tuple[str, Any]], language: str) -> None:
        self._language = language
        self._counts: dict[tuple[str, bool], Counter[Hashable]] = defaultdict(Counter)
        for text, label in examples:
            if (key := label_key(label)) is not None:
                for word in self._words(text):
                    self._counts[word][key] += 1

    def _words(self, text: str) -> set[tuple[str, bool]]:
        """Each word, with whether it is a lemma."""
        lexicon = lexicon_for(self._language)
        words = set(WORD.findall(clean(text).lower()))
        words |= {part for word in words for part in word.replace("'", "-").split("-")}
        return {(word, False) for word in words} | {(lexicon.lemma(word), True) for word in words}

    def allows(self, old: str, new: str, label: Any) -> bool:
        """Whether no word that `new` brings in is found mostly under other labels."""
        if (key := label_key(label)) is None:
            return True
        for word, is_lemma in self._words(new) - self._words(old):
            counts = self._counts.get((word, is_lemma), Counter())
            others = [count for each, count in counts.items() if each != key]
            # Its other inflections count only where they point to one label.
            if 2 * (max(others, default=0) if is_lemma else sum(others)) > counts.total():
                return False
        return True
