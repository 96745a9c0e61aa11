"""augment(). The package imports this, so it imports the rest only when it is called."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from .defaults import MIN_SCORE, RATE
from .items import Item, tokenised
from .summary import Summary

if TYPE_CHECKING:
    from .augmenter import Augmenter

_ITEMS_AT_ONCE = 32


def augment(
    items: Iterable[str | Doc] | str | Doc,
    *,
    n: int = 1,
    rate: float = RATE,
    min_score: float = MIN_SCORE,
    protect: Sequence[str] = (),
    labels: Iterable[Any] | None = None,
    seed: int = 0,
    pipeline: str | Path | Language | None = "default",
) -> Iterator[list[Any]]:
    """For each item, a list of up to n variants: strings for a string, and Docs for a Doc.

    `labels` holds one label an item. No variant then gains a word that is found mostly under
    other labels. `pipeline` is a preset, a saved pipeline or a loaded one; with None, only
    substitutes that are stored on a Doc are used.
    """
    from .augmenter import Augmenter

    augmenter = Augmenter(pipeline, n=n, rate=rate, min_score=min_score, protect=protect, seed=seed)
    if isinstance(items, str | Doc):
        items = [items]
        if not isinstance(labels, list | tuple | None):
            labels = [labels]
    if not isinstance(items, Iterable) or isinstance(items, bytes) or hasattr(items, "columns"):
        raise TypeError(
            f"augment takes strings or Docs, not a {type(items).__name__}. "
            "Of a table, give the column that holds the text."
        )
    checked = (_checked(item, i) for i, item in enumerate(items))
    if labels is None:
        return _variants(augmenter, ((item, None) for item in checked), n)
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise TypeError(f"labels is {labels!r}. Give a list that holds one label an item.")
    texts, given = list(checked), list(labels)
    if len(texts) != len(given):
        raise ValueError(
            f"There are {len(texts):,} items and {len(given):,} labels. Give one label an item."
        )
    augmenter.learn_labels(zip(texts, given))
    return _variants(augmenter, zip(texts, given), n)


def _checked(item: object, index: int) -> str | Doc:
    if not isinstance(item, str | Doc):
        raise TypeError(
            f"Item {index} is of type {type(item).__name__}. Give strings or Docs, and leave "
            "out missing values."
        )
    return item


def _as_doc(augmenter: "Augmenter", item: str | Doc, index: int) -> Doc:
    if isinstance(item, Doc):
        return item
    nlp = augmenter.nlp
    try:
        return tokenised(nlp, item)
    except ValueError as error:
        raise ValueError(f"Item {index}: {error}") from None


def _variants(
    augmenter: "Augmenter", pairs: Iterator[tuple[str | Doc, Any]], n: int
) -> Iterator[list[Any]]:
    summary, batches = Summary(n), minibatch(pairs, _ITEMS_AT_ONCE)
    batch = next(batches, None)
    while batch:
        numbered = enumerate(batch, summary.items)
        outcomes = augmenter.outcomes(
            [Item(_as_doc(augmenter, item, i), label) for i, (item, label) in numbered]
        )
        found = []
        for (item, _), (variants, reason) in zip(batch, outcomes):
            summary.add(len(variants), reason)
            found.append([each.text for each in variants] if isinstance(item, str) else variants)
        yield from found[:-1]
        # The summary comes before the last list, since zip() never asks for what follows that.
        try:
            batch = next(batches, None)
        except Exception:
            yield found[-1]
            raise
        if not batch and summary.missing:
            logging.getLogger("spacy_lexsub").warning("%s", summary)
        yield found[-1]
