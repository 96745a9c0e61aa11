"""The figures that `fit` prints, from scores by rankers that had not seen the item."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..evaluation.predictions import shares_of
from ..method.batch import Batch
from ..pipeline.presets import FINALISTS
from ..scoring.metrics import Counts, semeval_counts, summarise, swords_counts
from ..scoring.trust import FirstWord, calibration, precision_by_coverage
from .samples import Labels, Sample


def cross_validated(
    samples: Sequence[Sample], labels: Labels, offered: Batch, scored: np.ndarray
) -> dict[str, float]:
    """By data set. `scored` masks all the candidates that the stage saw."""
    counts: dict[str, list[Counts]] = defaultdict(list)
    firsts: dict[str, list[FirstWord]] = defaultdict(list)
    order, sizes = offered.order(), np.minimum(offered.mask.sum(1), FINALISTS)
    for row in np.flatnonzero(scored.any(1)).tolist():
        (dataset, item, *_), columns = samples[row], order[row, : sizes[row]]
        words = list(dict.fromkeys(labels.words[row, columns]))
        if item.fine is not None:
            first = (words[0], offered.scores[row, columns[0]]) if words else None
            firsts[dataset].append(FirstWord.of(first, item.fine))
        elif item.judgements:
            counts[dataset].append(swords_counts(shares_of(item), words))
        else:
            counts[dataset].append(semeval_counts(item.gold, words))
    found = {name: summarise(each, intervals=False) for name, each in counts.items()}
    for name, each in firsts.items():
        judged = offered.mask & ~np.isnan(labels.fine) & [[s.dataset == name] for s in samples]
        found[name] = precision_by_coverage(each)
        found[name] |= calibration(offered.scores[judged], labels.fine[judged])
    return {
        f"{name}/{key}": value
        for name, figures in found.items()
        for key, value in figures.items()
        if not key.startswith(("lenient", "hit"))
    }
