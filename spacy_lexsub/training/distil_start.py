"""A student before training: a pretrained BERT, and rows made from what it knows of each lemma."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize
from transformers import AutoModel

from ..encoder.loading import BASE_ADVICE, load_pretrained
from ..encoder.pieces import Pieces
from ..encoder.student_network import Body, Network, Shape, mean_states
from .distil_tables import Counts

_ROW_WIDTH = 160
_LEMMAS_AT_ONCE = 256
_PARTS = {
    "merge": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "shrink": "output.dense",
    "second_norm": "output.LayerNorm",
}


def load_base(name: str) -> tuple[Any, Any]:
    """The pretrained encoder and its tokenizer."""
    model, tokenizer = load_pretrained(name, None, "float32", AutoModel)
    if model.config.model_type != "bert" or model.config.hidden_act != "gelu":
        raise ValueError(f"The model {name!r} does not have BERT's architecture. {BASE_ADVICE}")
    return model, tokenizer


def network_from(base: Any, rows: Sequence[int], tags: int) -> Network:
    config = base.config
    shape = Shape(
        pieces=config.vocab_size,
        positions=config.max_position_embeddings,
        width=config.hidden_size,
        inner_width=config.intermediate_size,
        layers=config.num_hidden_layers,
        heads=config.num_attention_heads,
        epsilon=config.layer_norm_eps,
        row_width=min(_ROW_WIDTH, config.hidden_size),
        rows=list(rows),
        tags=tags,
    )
    network, theirs = Network(shape), base.state_dict()
    ours = {
        "pieces": theirs["embeddings.word_embeddings.weight"],
        "positions": theirs["embeddings.position_embeddings.weight"]
        + theirs["embeddings.token_type_embeddings.weight"][0],
    }
    for kind in ("weight", "bias"):
        ours[f"norm.{kind}"] = theirs[f"embeddings.LayerNorm.{kind}"]
        for i in range(shape.layers):
            layer = f"encoder.layer.{i}"
            three = [
                theirs[f"{layer}.attention.self.{n}.{kind}"] for n in ("query", "key", "value")
            ]
            ours[f"layers.{i}.attend.{kind}"] = torch.cat(three)
            for name, source in _PARTS.items():
                ours[f"layers.{i}.{name}.{kind}"] = theirs[f"{layer}.{source}.{kind}"]
    network.body.load_state_dict(ours)
    return network


@torch.no_grad()
def start_rows(network: Network, pieces: Pieces, counts: Sequence[Counts]) -> None:
    """Give lemmas of like meaning like rows, and frequent substitutes a head start."""
    lemmas = [lemma for each in counts for lemma in each.lemmas]
    meanings = _meanings(network.body, pieces, lemmas)
    with torch.autocast(meanings.device.type, enabled=False):
        meanings -= meanings.mean(0)
        variances, axes = torch.linalg.eigh((meanings.T @ meanings).cpu())
        width = network.shape.row_width
        # Half whitened: the first few axes, which tell frequency and spelling, must not rule.
        axes = axes[:, -width:] / variances[-width:].clamp(min=1e-3) ** 0.25
        rows = normalize(meanings @ axes.to(meanings.device)).split(list(network.shape.rows))
    for index, each in enumerate(counts):
        network.head.rows[index].copy_(rows[index])
        network.head.biases[index].copy_(0.4 * (each.mass + 0.05).log())


@torch.no_grad()
def fit_spelling(network: Network, pieces: Pieces, counts: Sequence[Counts]) -> None:
    """Learn to guess a row from a lemma's pieces, by ridge regression on the trained rows."""
    words = [pieces.of_word(lemma) for each in counts for lemma in each.lemmas]
    ids = torch.tensor([piece for word in words for piece in word], dtype=torch.long)
    starts = torch.tensor([0, *map(len, words)]).cumsum(0)[:-1]
    means = embedding_bag(ids, network.body.pieces.cpu(), starts, mode="mean")
    squares = means.T @ means
    squares += 0.01 * squares.diagonal().mean() * torch.eye(len(squares))
    rows = torch.cat(list(network.head.rows)).cpu()
    network.head.spelling.copy_(torch.linalg.solve(squares, means.T @ rows))


def _meanings(body: Body, pieces: Pieces, lemmas: Sequence[str]) -> Tensor:
    """Each lemma's mean state at the bottom and at the top, as a sentence of its own."""
    framed = [
        pieces.prefix + pieces.of_word(lemma)[: pieces.longest_word] + pieces.suffix
        for lemma in lemmas
    ]
    lengths = torch.tensor([len(ids) for ids in framed], device=body.pieces.device)
    meanings = body.pieces.new_empty(len(lemmas), 2 * body.pieces.shape[1])
    for batch in lengths.argsort(stable=True).split(_LEMMAS_AT_ONCE):
        bottom, _, top = body([framed[i] for i in batch.tolist()])
        ends = lengths[batch].cumsum(0)
        means = [mean_states([level], ends - lengths[batch], ends) for level in (bottom, top)]
        meanings[batch] = torch.cat([normalize(each) for each in means], 1)
    return meanings
