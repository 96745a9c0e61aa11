"""Vectors for words out of context."""

from collections.abc import Sequence

import numpy as np

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_BATCH = 512


def embed(words: Sequence[str]) -> np.ndarray:
    """[2, words, width]: each word encoded on its own, and the mean of its pieces' embeddings."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    pieces = AutoTokenizer.from_pretrained(ENCODER)(list(words))["input_ids"]
    model = AutoModel.from_pretrained(ENCODER, dtype=torch.bfloat16).eval()
    lengths = np.array([len(ids) for ids in pieces])
    vectors = np.zeros((2, len(words), model.config.hidden_size), np.float32)
    with torch.inference_mode():
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for start in range(0, len(alike), _BATCH):
                rows = alike[start : start + _BATCH]
                ids = torch.tensor([pieces[row] for row in rows])
                vectors[0, rows] = model(ids).last_hidden_state.float().mean(1).numpy()
                vectors[1, rows] = (
                    model.get_input_embeddings()(ids[:, 1:-1]).float().mean(1).numpy()
                )
    vectors = np.nan_to_num(vectors)
    vectors -= vectors.mean(1, keepdims=True)
    return vectors / np.linalg.norm(vectors, axis=2, keepdims=True)
