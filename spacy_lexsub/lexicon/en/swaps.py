"""In what share of a word's uses another can be dropped in. The rates are model-labelled."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path

from ..base import Reading
from .dictionary import Dictionary
from .lists import DATA

SWAPS = DATA / "swaps.txt"
HEADER = "# Format 1"
_HIGHEST_DIGIT = 9


def read_swaps(path: Path = SWAPS) -> dict[str, str]:
    """Each "lemma|POS" with its substitutes, which are parsed when they are needed."""
    header, *lines = path.read_text("utf-8").splitlines()
    if not header.startswith(HEADER):
        raise ValueError(f"{path} is from another release. Reinstall spacy_lexsub.")
    return dict(line.rpartition("|")[::2] for line in lines if line[0] != "#")


class Swaps(Dictionary):
    @cached_property
    def _swaps(self) -> dict[str, str]:
        return read_swaps()

    def swap_rates(self, reading: Reading) -> Mapping[str, float]:
        lemma = self.respell(reading.lemma, "american") or reading.lemma
        return _parsed(self._swaps.get(f"{lemma}|{reading.pos}", ""))


@lru_cache(10_000)
def _parsed(entries: str) -> dict[str, float]:
    return {each[:-2]: int(each[-1]) / _HIGHEST_DIGIT for each in entries.split(",") if each}
