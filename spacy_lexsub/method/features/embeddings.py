"""How like the target a candidate is, by the model's input embeddings."""

from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import torch
from torch.nn.functional import embedding_bag

from ...encoder.pieces import Pieces
from ..batch import Batch
from ..vocabulary import Vocabulary
from . import Feature


@dataclass(frozen=True)
class Embeddings(Feature):
    vocabulary: Vocabulary
    pieces: Pieces

    name = "embeddings"
    signals = ("embedding", "lemma_embedding", "centrality")
    needs = ("belief",)

    def __call__(self, batch: Batch) -> np.ndarray:
        of_word, device = self.pieces.of_word, batch.evidence.directions.device
        # Each distinct word's direction is worked out once for the batch.
        lists = (
            [word.pieces for word in batch.words],
            list(map(of_word, batch.pairs.lemmas)),
            [of_word(slot.reading.lemma) for slot in batch.slots],
        )
        index = dict(zip(dict.fromkeys(chain(*lists)), count()))
        forms, lemmas, own_lemmas = (
            torch.from_numpy(np.fromiter(map(index.get, each), np.int64)).to(device)
            for each in lists
        )
        directions, belief = self.vocabulary.directions(list(index)), batch.signal("belief")
        sizes = batch.mask.sum(1)
        centres = embedding_bag(
            lemmas,
            directions,
            torch.from_numpy(sizes.cumsum() - sizes).to(device),
            mode="sum",
            per_sample_weights=torch.from_numpy(belief).to(device),
        )
        owners = torch.from_numpy(batch.owners).to(device)
        own = torch.stack([batch.evidence.directions, directions[own_lemmas], centres])
        cosines = torch.stack(
            [
                _dots(directions, words, references, owners)
                for words, references in zip((forms, lemmas, lemmas), own)
            ],
            dim=1,
        )
        values = cosines.cpu().numpy()
        values[:, 2] -= belief  # which leaves its likeness to the rest of the pool
        return values


def _dots(
    left: torch.Tensor, left_rows: torch.Tensor, right: torch.Tensor, right_rows: torch.Tensor
) -> torch.Tensor:
    """Row-wise dot products, in parts small enough to stay in a CPU's cache."""
    parts = zip(left_rows.split(256), right_rows.split(256))
    if not left.is_cpu:
        parts = zip([left_rows], [right_rows])
    return torch.cat(
        [left.index_select(0, a).mul_(right.index_select(0, b)).sum(1) for a, b in parts]
    )
