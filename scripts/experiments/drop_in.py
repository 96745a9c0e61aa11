"""How well substitutes fit: python -m scripts.experiments.drop_in DATASET."""

from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.util import minibatch
from tqdm import tqdm

from spacy_lexsub.cli.options import (
    Data,
    DatasetName,
    Metrics,
    PipelineOptions,
    Sample,
    command,
    report,
)
from spacy_lexsub.editing.replace import replace
from spacy_lexsub.evaluation.datasets import load_sample
from spacy_lexsub.evaluation.evaluate import suggester_for
from spacy_lexsub.evaluation.items import make_span, prepared_spans
from spacy_lexsub.lexicon.en.tables import BASE_TAG, ENGLISH, Tables

from ..lexicon.relations import Relations, WordNet

_INFLECTED = {"NNS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS"}


def drop_in(
    dataset: DatasetName,
    options: PipelineOptions,
    data: Data = Path("assets"),
    output: Metrics = None,
    sample: Sample = None,
    judge: Annotated[str, typer.Option(help="The pipeline whose tags decide")] = "en_core_web_sm",
) -> None:
    """Count antonyms in the top three, and first substitutes that keep an inflected target's tag.

    The pipeline is given no gold lemma or part of speech.
    """
    items, nlp, tagger = (
        load_sample(dataset, data, sample),
        options.load(),
        spacy.load(judge),
    )
    suggester = suggester_for(nlp, items)
    wordnet = WordNet(Tables(ENGLISH))
    antonyms, same_tags = [], []
    for batch in minibatch(tqdm(items.items, mininterval=1), 64):
        for item, found in zip(batch, suggester.suggest(prepared_spans(nlp, batch, raw=True), 3)):
            relations = item.pos in BASE_TAG and Relations(wordnet, item.lemma or "", item.pos)
            antonyms.append(
                bool(relations and any(relations.is_direct_antonym(s.lemma) for s in found))
            )
            span = make_span(tagger, item)
            changed = replace(span.doc, {span: found[0]}) if found else None
            if (tag := tagger(span.doc)[span.start].tag_) in _INFLECTED:
                # A phrase carries the tag on one of its words, as "more" or the verb.
                words = list(tagger(changed)[span.start :]) if changed else []
                length = len(found[0].text.split()) if found else 0
                same_tags.append(any(word.tag_ == tag for word in words[:length]))
    figures = {
        "lists": len(antonyms),
        "with_antonym": 100 * sum(antonyms) / len(antonyms),
        "inflected_targets": len(same_tags),
        "same_tag": 100 * sum(same_tags) / max(1, len(same_tags)),
    }
    report(figures, output)


if __name__ == "__main__":
    typer.run(command(drop_in))
