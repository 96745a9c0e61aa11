"""Makes the variants of a batch of records, so that a bad one spoils no other."""

import hashlib
from typing import NamedTuple

from ...augmentation.augmenter import Augmenter, Outcome
from ...augmentation.summary import Reason
from ..batches import stop_if_the_machine_failed
from .examples import Example
from .writers import Prepared, Writer


class Made(NamedTuple):
    original: bytes
    # What to write for each variant, by the `text_key` of its text.
    variants: dict[bytes, bytes]
    reason: Reason | None


def text_key(text: str) -> bytes:
    return hashlib.blake2b(text.strip().encode(errors="replace"), digest_size=12).digest()


def augment_batch(augmenter: Augmenter, writer: Writer, batch: list[Example]) -> list[Made | str]:
    """For each record, what is made of it, or else what is wrong with it."""
    ready: dict[int, Prepared] = {}
    done: dict[int, Made | str] = {}
    for i, example in enumerate(batch):
        if example.problem or not example.fields:
            done[i] = example.problem or Made(example.given.entry(), {}, None)
            continue
        try:
            ready[i] = writer.prepare(augmenter.nlp, example)
        except (ValueError, RecursionError) as error:
            done[i] = str(error)
    try:
        outcomes = dict(zip(ready, augmenter.outcomes([each.item for each in ready.values()])))
    except Exception:
        outcomes = {}  # each is tried alone, which also takes less memory
    for i, prepared in ready.items():
        try:
            done[i] = _made(prepared, outcomes.get(i) or augmenter.outcomes([prepared.item])[0])
        except Exception as error:
            stop_if_the_machine_failed(error, batch[i].place)
            done[i] = str(error)
    return [done[i] for i in range(len(batch))]


def _made(prepared: Prepared, outcome: Outcome) -> Made:
    entries = {text_key(variant.text): prepared.entry(variant) for variant in outcome.variants}
    return Made(prepared.original, entries, outcome.reason)
