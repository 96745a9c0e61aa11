"""Knows models by their weights, whatever their folders are called."""

import hashlib

import torch

from .backend import Backend

# The models that have a ranker of their own, by the signs of some of their weights.
_SIGNATURES = {"c51b48499be20822": "bert-base-uncased", "2fea98eea97da36d": "roberta-large"}
_WEIGHTS_A_MATRIX = 256


def known_model(backend: Backend) -> str | None:
    return _SIGNATURES.get(signature(backend.model))


def signature(model: torch.nn.Module) -> str:
    """Signs survive any change of dtype, and some of them change with any training."""
    matrices = (weights for weights in model.parameters() if weights.dim() == 2)
    signs = torch.cat([each.flatten()[-_WEIGHTS_A_MATRIX:] for each in matrices]).signbit()
    return hashlib.sha256(signs.cpu().numpy().data).hexdigest()[:16]


def digest(model: torch.nn.Module) -> bytes:
    """A hash of all its weights."""
    found = hashlib.sha256()
    for weights in model.state_dict().values():
        found.update(weights.cpu().flatten().view(torch.uint8).numpy())
    return found.digest()
