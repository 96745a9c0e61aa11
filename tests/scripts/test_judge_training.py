import torch

from scripts.judge.cases import Case, cases_of
from scripts.judge.states import Lessons, joined, lessons_of
from scripts.judge.training import train
from spacy_lexsub.pipelines import suggester_of


def record(text, start, end, cues):
    substitutes = [{"lemma": cue} for cue in cues.split()]
    return {"text": text, "targets": [{"start": start, "end": end, "substitutes": substitutes}]}


def cases(first_label):
    annotated = [record("a big box", 2, 5, "large huge")]
    annotated += [record(text, 4, 7, "great") for text in ("the big day", "the big game")]
    examples = [[first_label, ["large", "huge"]], [["great"], ["great"]], [[], ["unseen"]]]
    big = {"lemma": "big", "pos": "ADJ", "shown": ["large", "old"], "examples": examples}
    return cases_of(annotated, [big])


def test_an_example_finds_its_one_place_and_its_label_picks_no_word():
    ((text, [case]),) = cases(["large", "bulky"])
    assert (text, case.start, case.end, case.answered) == ("a big box", 2, 5, True)
    assert dict(case.words) == {"large": True, "huge": False, "great": False, "old": False}
    ((_, [refused]),) = cases([])
    assert refused.words == [(word, False) for word, _ in case.words] and not refused.answered


def test_lessons_pair_each_word_with_its_own_target(tiny_nlp):
    nlp, text = tiny_nlp(), "the old man took a big box"
    places = [Case(19, 22, [("large", True), ("small", False)], True)]
    places += [Case(4, 7, [("small", False), ("large", False), ("big", False)], False)]
    lessons = lessons_of(nlp, [(text, places)], (1, 2))
    width = suggester_of(nlp).shim.encoder.embeddings.shape[1]
    assert lessons.states.shape == (4, 2, 2 * width)
    assert lessons.fine.tolist() == [True, False, False, False]
    assert joined([lessons, lessons]).owners.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    new, old = (torch.unique(each, dim=0) for each in lessons.states.unbind(1))
    assert (len(new), len(old)) == (4, 2)


def test_training_learns_what_only_both_states_can_tell():
    generator = torch.Generator().manual_seed(0)
    states = torch.randn(6000, 2, 6, generator=generator)
    fine = states[:, 0, 0] * states[:, 1, 0] > 0
    with torch.random.fork_rng():
        judge = train(Lessons(states[:5000], torch.arange(5000) // 4, fine[:5000]), (1,), 10)
    assert ((judge(*states[5000:].unbind(1)) > 0) == fine[5000:]).float().mean() > 0.85
