"""python -m scripts.lexicon.frames WORDNET [OUTPUT]"""

import re
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from spacy_lexsub.lexicon.en.lists import DATA

from .lists import write_lists

# WordNet's numbers for its verb frames, which frames.vrb spells out.
_FRAMES = {
    "infinitive": {28},
    "gerund": {33},
    "that": {26, 34},
    "object_infinitive": {24},
    "two_objects": {14},
    "adjective": {6, 7},
}
_WITH_OBJECT = {5, 8, 9, 10, 11, 14, 15, 16, 17, 18, 19, 20, 21, 24, 25, 30, 31}


def build(
    wordnet: Annotated[Path, typer.Argument(exists=True, help="Folder of WordNet's data.verb")],
    output: Annotated[Path, typer.Argument()] = DATA / "frames-wordnet.toml",
) -> None:
    """Rebuild the lists of verb frames and adjective positions that come from WordNet."""
    frames = _verb_frames(wordnet)
    lists = {name: [v for v in frames if frames[v] & numbers] for name, numbers in _FRAMES.items()}
    lists["intransitive"] = [verb for verb in frames if not frames[verb] & _WITH_OBJECT]
    lists["transitive"] = [verb for verb in frames if frames[verb] <= _WITH_OBJECT]
    markers: dict[str, set[str]] = defaultdict(set)
    for words, _ in _synsets(wordnet / "data.adj"):
        for word, _, marker in (word.rstrip(")").partition("(") for word in words):
            markers[word].add(marker)
    lists["predicative"] = [word for word in markers if markers[word] <= {"p", "ip"}]
    write_lists(output, "WordNet 3.0, by scripts/lexicon/frames.py", lists)


def _synsets(path: Path) -> list[tuple[list[str], str]]:
    """Each synset's words, and the rest of its line up to the gloss."""
    synsets = []
    for line in path.read_text("latin-1").splitlines():
        if not line.startswith(" "):
            fields = line.partition("|")[0].split()
            end = 4 + 2 * int(fields[3], 16)
            synsets.append((fields[4:end:2], " ".join(fields[end:])))
    return synsets


def _verb_frames(wordnet: Path) -> dict[str, set[int]]:
    frames: dict[str, set[int]] = defaultdict(set)
    for words, rest in _synsets(wordnet / "data.verb"):
        for number, which in re.findall(r"\+ (\d\d) ([0-9a-f]{2})\b", rest):
            for word in words if which == "00" else [words[int(which, 16) - 1]]:
                frames[word].add(int(number))
    return frames


if __name__ == "__main__":
    typer.run(build)
