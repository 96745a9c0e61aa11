"""Reads SCOWL's word lists, and pairs the spellings that it lists apart."""

import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import Path

from spacy_lexsub.lexicon.en.tables import NOT_AMERICAN, NOT_BRITISH, UNLISTED

_LARGEST_LEVEL = 80
_LISTS = ("english", "american", "british", "variant_1", "variant_2", "british_variant_1")
# Regular differences, British to American. A pair counts only if SCOWL lists both sides.
_DIFFERENCES = (
    (r"our", "or"),
    (r"(?<=[iy])s(?=[eia])", "z"),
    (r"(?<=[tbgcv])re(?=s?$|[a-z]{4})", "er"),
    (r"(?<=[tbgcv])r(?=ed$|ing$)", "er"),
    (r"[ao]e(?=[a-z]{2})", "e"),
    (r"ll", "l"),
    (r"(?<!l)l(?=s?$|ment|ful)", "ll"),
    (r"ence", "ense"),
    (r"(?<=ct)is", "ic"),
    (r"ogue", "og"),
    (r"oul", "ol"),
    (r"mme", "m"),
    (r"ph", "f"),
    (r"e(?=ment|abl|ing)", ""),
    (r"(?<=[pts])[pts](?=ed$|ing$|er)", ""),
)


class Scowl:
    def __init__(self, folder: Path) -> None:
        lists: dict[str, dict[str, int]] = {name: {} for name in _LISTS}
        for name, words in lists.items():
            for path in sorted(folder.glob(f"{name}-words.*"), reverse=True):
                if (level := int(path.suffix[1:])) <= _LARGEST_LEVEL:
                    found = path.read_bytes().decode("utf-8", "replace").split()
                    words.update((word, level) for word in found if re.fullmatch("[a-z]+", word))
        if not lists["english"]:
            raise FileNotFoundError(f"No SCOWL word lists in {folder}.")
        self.levels: dict[str, int] = {}
        for name in reversed(_LISTS):
            self.levels |= lists[name]
        self.flags: dict[str, int] = {}
        for word in self.levels:
            # "tyre" is also a rare word of both dialects: a word belongs where it is commonest.
            shared, american, british = (lists[name].get(word, UNLISTED) for name in _LISTS[:3])
            level = min(shared, american, british)
            if level == UNLISTED:
                self.flags[word] = NOT_AMERICAN | NOT_BRITISH
                continue
            self.levels[word] = level
            if shared > level:
                self.flags[word] = NOT_AMERICAN * (american > level) | NOT_BRITISH * (
                    british > level
                )

    def variants(self, synsets: Iterable[list[str]]) -> dict[str, list[str]]:
        """Each word's other spellings, likest first: regular ones, and twins in a synset."""
        pairs = set()
        for word in self.levels:
            spellings = {word}
            for pattern, replacement in _DIFFERENCES:
                spellings |= {
                    spelling[: match.start()] + replacement + spelling[match.end() :]
                    for spelling in spellings
                    for match in re.finditer(pattern, spelling)
                }
            if word in self.flags:
                pairs |= {(word, other) for other in spellings if other in self.levels}
            else:
                pairs |= {(word, w) for w in spellings if self.flags.get(w) == NOT_BRITISH}
        for words in synsets:
            for word in filter(self.flags.__contains__, words):
                pairs |= {(word, other) for other in words if _near_twins(word, other)}
        variants = defaultdict(set)
        for word, other in pairs:
            if word != other:
                variants[word].add(other)
                variants[other].add(word)
        return {
            word: sorted(others, key=lambda other: (-_likeness(word, other), other))
            for word, others in variants.items()
        }


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first, second).ratio()


def _near_twins(first: str, second: str) -> bool:
    return (
        second.isalpha()
        and abs(len(first) - len(second)) <= 2
        and _likeness(first, second) > 0.5
        and _sound(first) == _sound(second)
    )


def _sound(word: str) -> str:
    """The consonants of a word, roughly as they are said."""
    word = re.sub("(?<=u)gh$|(?<=[aeiou])w", "", re.sub("ph|(?<=u)gh(?=t)", "f", word))
    word = re.sub("[aeiouy]", "", re.sub("[ckq]", "k", word.replace("z", "s")))
    return re.sub(r"(.)\1", r"\1", word)
