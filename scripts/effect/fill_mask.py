"""Fill-mask substitution: hide a content word, and draw one of the model's guesses."""

import random
from collections.abc import Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from tqdm import tqdm

from .cache import cached
from .data import Sentence
from .eda import content_words, edit_count

MODEL, TOP_K = "google-bert/bert-base-uncased", 5
_CHUNK, _BATCH = 100, 32

# A token's place, the words guessed for it, and their probabilities.
Guesses = tuple[int, list[str], list[float]]


class FillMask:
    def __init__(self, pool: Sequence[Sentence], folder: Path, model: str) -> None:
        chunks = [pool[start : start + _CHUNK] for start in range(0, len(pool), _CHUNK)]
        found = [
            cached(folder, [model, TOP_K, chunk], partial(_guess, chunk, model))
            for chunk in tqdm(chunks, "fill-mask")
        ]
        self._guesses: dict[Sentence, list[Guesses]] = dict(zip(pool, chain(*found)))

    def variant(self, sentence: Sentence, generator: random.Random) -> Sentence:
        tokens, guesses = list(sentence.tokens), self._guesses[sentence]
        for i, words, chances in generator.sample(guesses, min(edit_count(sentence), len(guesses))):
            (word,) = generator.choices(words, chances)
            capital = tokens[i].text[0].isupper()
            tokens[i] = tokens[i]._replace(text=word.capitalize() if capital else word)
        return sentence._replace(tokens=tuple(tokens))


def _guess(sentences: Sequence[Sentence], name: str) -> list[list[Guesses]]:
    tokenizer, model, words = _load(name)
    rows = [
        (tokenizer(_masked(sentence, i, tokenizer.mask_token))["input_ids"], number, i)
        for number, sentence in enumerate(sentences)
        for i in content_words(list(sentence.tokens))
    ]
    rows.sort(key=lambda row: len(row[0]))
    found: list[list[Guesses]] = [[] for _ in sentences]
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        inputs = tokenizer.pad({"input_ids": [row[0] for row in batch]}, return_tensors="pt")
        states = model.bert(**inputs).last_hidden_state
        logits = model.cls(states[inputs["input_ids"] == tokenizer.mask_token_id])
        for (_, number, i), chances in zip(batch, logits.float().softmax(-1) * words):
            if (own := tokenizer.encode(sentences[number].tokens[i].text)[1:-1])[1:] == []:
                chances[own] = 0
            best = chances.topk(TOP_K)
            guessed = tokenizer.convert_ids_to_tokens(best.indices.tolist())
            found[number].append((i, guessed, best.values.tolist()))
    return found


def _masked(sentence: Sentence, i: int, mask: str) -> str:
    tokens = list(sentence.tokens)
    tokens[i] = tokens[i]._replace(text=mask)
    return Sentence(tuple(tokens)).text


@cache
def _load(name: str) -> tuple[Any, Any, Any]:
    """The tokenizer, the model, and which of its pieces are whole words."""
    import torch
    from transformers import AutoTokenizer, BertForMaskedLM

    tokenizer: Any = AutoTokenizer.from_pretrained(name)
    model = BertForMaskedLM.from_pretrained(name, dtype="float32").requires_grad_(False)
    pieces = tokenizer.convert_ids_to_tokens(range(model.config.vocab_size))
    return tokenizer, model, torch.tensor([piece.isalpha() for piece in pieces])
