"""What a candidate looks like."""

import numpy as np

from ..batch import Batch
from . import Feature


class Form(Feature):
    name = "form"
    signals = ("phrase", "same_start", "same_end", "length")

    def __call__(self, batch: Batch) -> np.ndarray:
        text = np.dtypes.StringDType()
        lemmas = np.array(batch.pairs.lemmas, dtype=text)
        own = np.array([slot.reading.lemma for slot in batch.slots], dtype=text)[batch.owners]
        return np.column_stack(
            [
                np.strings.find(lemmas, " ") >= 0,
                lemmas.astype("U4") == own.astype("U4"),
                np.strings.endswith(lemmas, own) | np.strings.endswith(own, lemmas),
                np.strings.str_len(lemmas) ** 0.5,
            ]
        )
