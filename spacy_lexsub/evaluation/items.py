"""A data set in memory, and its items as Docs."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..pipelines import lexsub_of


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    start: int
    end: int
    lemma: str | None = None
    pos: str | None = None
    # How many people gave each word.
    gold: Mapping[str, float] = field(default_factory=dict)
    # Entries of a SemEval gold file that its scorer drops as proper names. GAP keeps them.
    names: Mapping[str, float] = field(default_factory=dict)
    # For each word, how many people accepted it and how many were asked.
    judgements: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    # The words of the ranking task.
    candidates: Sequence[str] = ()
    # Its name in SemEval's files, such as "bright.a".
    key: str = "item.n"
    # Whether the text is one sentence, already split into tokens by spaces.
    tokenised: bool = False
    coinco_ids: Sequence[str] = ()
    # Whether each word, as written, can be left standing here. It is out of the repr, which
    # version 1 progress files hashed.
    fine: Mapping[str, bool] | None = field(default=None, repr=False)
    # In place of `gold`, words as they would be written here; the commonest weigh most.
    answers: Mapping[str, float] | None = field(default=None, repr=False)

    @property
    def ranking_gold(self) -> Mapping[str, float]:
        return {**self.gold, **self.names} if self.gold else {}


@dataclass(frozen=True)
class Dataset:
    name: str
    items: Sequence[Item]
    # The spelling of its gold words, if that is known.
    spelling: str | None = None

    @property
    def has_verdicts(self) -> bool:
        return any(item.fine is not None for item in self.items)

    @property
    def has_written_answers(self) -> bool:
        return any(item.answers is not None for item in self.items)

    def sample(self, n: int | None) -> "Dataset":
        """The same n items every time, in their original order."""
        if n is None or n >= len(self.items):
            return self
        chosen = sorted(random.Random(0).sample(range(len(self.items)), n))
        return replace(self, items=[self.items[i] for i in chosen])


def make_span(nlp: Language, item: Item) -> Span:
    """The item's target, in a new Doc whose tokens begin and end where it does."""
    if item.tokenised:
        words = item.text.split(" ")
        starts: list = [i == 0 for i in range(len(words))]
        doc = Doc(
            nlp.vocab, words, [i < len(words) - 1 for i in range(len(words))], sent_starts=starts
        )
    else:
        doc = nlp.make_doc(item.text)
    if doc.char_span(item.start, item.end) is None:
        parts = (item.text[: item.start], item.text[item.start : item.end], item.text[item.end :])
        doc = Doc.from_docs(
            [nlp.make_doc(part) for part in parts if part],
            ensure_whitespace=False,
            attrs=["ORTH", "SPACY"],
        )
    span = doc.char_span(item.start, item.end)
    assert span is not None  # the readers refuse a target that begins or ends with a space
    return span


def prepared_spans(nlp: Language, items: Iterable[Item], *, raw: bool) -> list[Span]:
    """The targets after the pipeline's other components; unless raw, with gold lemma and POS."""
    pairs = [(item, make_span(nlp, item)) for item in items]
    docs = nlp.pipe((span.doc for _, span in pairs), disable=[lexsub_of(nlp).name])
    spans = []
    for (item, span), doc in zip(pairs, docs):
        span = doc.char_span(item.start, item.end, alignment_mode="expand")  # type: ignore[assignment]
        if not raw and len(span) == 1:
            span[0].lemma_ = item.lemma or span[0].lemma_
            span[0].pos_ = item.pos or span[0].pos_
        spans.append(span)
    return spans
