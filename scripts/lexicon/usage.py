"""python -m scripts.lexicon.usage SENTENCES [OUTPUT]"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import spacy
import typer

from spacy_lexsub.lexicon.base import clean
from spacy_lexsub.lexicon.en.contexts import Contexts
from spacy_lexsub.lexicon.en.usage import FORMAT, KINDS, PAIR_BITS, USAGE, pair_bits

_CLASSES = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}
_WORDS_AROUND = 6
_FEWEST_USES = 2


def build(
    sentences: Annotated[Path, typer.Argument(exists=True, help="English, one sentence a line")],
    output: Annotated[Path, typer.Argument()] = USAGE,
) -> None:
    """Recount what stands beside each word. Needs en_core_web_sm."""
    nlp = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"])
    docs = nlp.pipe(sentences.read_text("utf-8").splitlines(), batch_size=256)
    write_usage(([(t.lower_, t.tag_) for t in doc if not t.is_space] for doc in docs), output)
    print(f"{output.stat().st_size:,} bytes")


def write_usage(tagged: Iterable[Sequence[tuple[str, str]]], output: Path) -> None:
    english = Contexts()
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    pairs = np.zeros(PAIR_BITS, bool)
    for sentence in tagged:
        words = tuple(clean(word) for word, _ in sentence)
        for at, (word, (_, tag)) in enumerate(zip(words, sentence)):
            pos = _CLASSES.get(tag[:2])
            if pos is None or tag.startswith("NNP") or not english.readings(word):
                continue
            before = words[max(at - _WORDS_AROUND, 0) : at]
            after = words[at + 1 : at + 1 + _WORDS_AROUND]
            lemma = english.lemma(word, pos)
            pairs[pair_bits(f"{other} {lemma}" for other in before[-1:])] = True
            pairs[pair_bits(f"{lemma} {other}" for other in after[:1])] = True
            if english.is_passive(tag, before):
                pos, lemma = "ADJ", word
            preceding, following = english.sides(before, after, pos, tag)
            counts[pos][lemma].update([f"+{following}", f"-{preceding}"])
    arrays = {
        "format": np.array(FORMAT),
        "kinds": np.array(KINDS),
        "pairs": np.packbits(pairs, bitorder="little"),
    }
    for pos in _CLASSES.values():
        kept = {
            w: seen for w, seen in sorted(counts[pos].items()) if seen.total() >= 2 * _FEWEST_USES
        }
        arrays[f"{pos}_words"] = np.frombuffer("\n".join(kept).encode(), "u1")
        arrays[pos] = np.array([[seen[kind] for kind in KINDS] for seen in kept.values()], "i4")
    np.savez_compressed(output, allow_pickle=False, **arrays)


if __name__ == "__main__":
    typer.run(build)
