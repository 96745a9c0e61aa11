"""python -m scripts.lexicon.ease --data FOLDER [--output FILE]"""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
import wordfreq

from spacy_lexsub.cli.options import Data
from spacy_lexsub.evaluation.datasets import published_file
from spacy_lexsub.lexicon.en.arrays import as_text, write_archive
from spacy_lexsub.lexicon.en.ease import EASE, FORMAT, GRADES, RAREST_LISTED, STEPS_PER_ZIPF

_LISTS = ("cefrj-vocabulary-profile-1.5.csv", "octanove-vocabulary-profile-c1c2-1.0.csv")
_POS = {"noun": "NOUN", "verb": "VERB", "adjective": "ADJ", "adverb": "ADV"}


def build(data: Data = Path("assets"), output: Annotated[Path, typer.Option()] = EASE) -> None:
    """Rebuild the table of frequencies and CEFR levels. Needs the lexicon extra."""
    zipfs = {
        word: zipf
        for word, share in sorted(wordfreq.get_frequency_dict("en", "large").items())
        if word.isascii() and word.isalpha()
        if (zipf := wordfreq.freq_to_zipf(share)) >= RAREST_LISTED
    }
    grades: dict[str, int] = {}
    for name in _LISTS:
        for key, grade in _graded(published_file(name, data, "The table")):
            grades[key] = min(grade, grades.get(key, grade))
    medians = [
        np.median([zipfs[word] for word in grades if word in zipfs and grades[word] == grade])
        for grade in range(len(GRADES))
    ]
    arrays = {
        "words": as_text(zipfs),
        "frequencies": np.round(np.array([*zipfs.values()]) * STEPS_PER_ZIPF).astype(np.uint8),
        "graded": as_text(sorted(grades)),
        "grades": np.array([grades[key] for key in sorted(grades)], np.uint8),
        "grade_frequencies": np.round(medians, 2),
    }
    write_archive(output, FORMAT, arrays)
    print(f"{len(zipfs):,} words, {output.stat().st_size:,} bytes")


def _graded(path: Path) -> Iterator[tuple[str, int]]:
    for row in csv.DictReader(path.read_text("utf-8-sig").splitlines()):
        grade = GRADES.index(row["CEFR"])
        for word in row["headword"].lower().split("/"):
            yield word.strip(), grade
            if row["pos"] in _POS:
                yield f"{word.strip()}|{_POS[row['pos']]}", grade


if __name__ == "__main__":
    typer.run(build)
