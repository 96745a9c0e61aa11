"""Writes word lists in the form that the lexicon reads."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path

from spacy_lexsub.lexicon.en.lists import FORMAT

_ENTRY = re.compile("[a-z]+(?:[-_ ][a-z]+){0,2}")


def write_lists(path: Path, source: str, lists: Mapping[str, Iterable[str]]) -> None:
    text = f"# From {source}.\nformat = {FORMAT}\n"
    for name, words in lists.items():
        kept = sorted(word.replace(" ", "_") for word in words if _ENTRY.fullmatch(word))
        lines = textwrap.fill(" ".join(kept), 100, break_on_hyphens=False)
        text += f"\n{name} = '''\n{lines}\n'''\n"
        print(f"{name}: {len(kept):,}")
    path.write_text(text, "utf-8")
