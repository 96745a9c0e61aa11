"""What a judge learns from: the model's states at each target, and at each word in its place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import torch
from spacy.language import Language
from torch import Tensor

from spacy_lexsub.encoder.backend import ProbingBackend
from spacy_lexsub.encoder.probes import Probe
from spacy_lexsub.method.wording import Wording
from spacy_lexsub.pipelines import lexsub_of, suggester_of

from .cases import Case

# A place where nothing is fine teaches no order, so it gets fewer words.
_WORDS, _WORDS_IF_UNANSWERED = 4, 2


class Lessons(NamedTuple):
    states: Tensor  # [words, new | old, layers * width]
    owners: Tensor  # the same for the words of one place, which are adjacent
    fine: Tensor


@dataclass(frozen=True)
class _Recorder:
    layers: tuple[int, ...]

    def __call__(self, new: Tensor, old: Tensor) -> Tensor:
        return torch.stack([new, old], dim=1).half()


@torch.inference_mode()
def lessons_of(
    nlp: Language, sentences: Sequence[tuple[str, list[Case]]], layers: tuple[int, ...]
) -> Lessons:
    suggester = suggester_of(nlp)
    cascade, lexicon = suggester.load(), suggester.lexicon
    backend = cast(ProbingBackend, cascade.backend)
    wording, targets, words = Wording(backend.pieces, lexicon), [], []
    for doc, cases in nlp.pipe(sentences, as_tuples=True, disable=[lexsub_of(nlp).name]):
        spans = [(span, case) for case in cases if (span := doc.char_span(case.start, case.end))]
        for target, (_, case) in zip(suggester.targets([span for span, _ in spans]), spans):
            if target and target.replaceable:
                slot = wording.slot(target, ())
                fitting = [
                    (word.pieces, fine)
                    for lemma, fine in case.words
                    for word in wording.agreeing(target, slot, [lemma])
                    if lexicon.fits(word.text.lower(), word.lemma, slot)
                ]
                if fitting:
                    targets.append(target)
                    words.append(fitting[: _WORDS if case.answered else _WORDS_IF_UNANSWERED])
    states, owners, verdicts = [], [], []
    for rows, batch in cascade.batches(targets):
        probes = []
        for row, target, window in zip(rows, batch.targets, batch.windows):
            probes += [Probe(window, target.start, target.end, pieces) for pieces, _ in words[row]]
            owners += [row] * len(words[row])
            verdicts += [fine for _, fine in words[row]]
        found = backend.compare(
            batch.sentences(), probes, layers, standardise=False, head=_Recorder(layers)
        )
        states.append(torch.from_numpy(found.opinions))
    return Lessons(torch.cat(states), torch.tensor(owners), torch.tensor(verdicts))


def joined(parts: Sequence[Lessons]) -> Lessons:
    owners, done = [], 0
    for part in parts:
        owners.append(part.owners + done)
        done = int(owners[-1].max()) + 1
    states, _, fine = zip(*parts)
    return Lessons(torch.cat(states), torch.cat(owners), torch.cat(fine))
