import json
import shutil

import numpy as np
import pytest
import torch

from spacy_lexsub.encoder.student import SIGNALS, Student
from spacy_lexsub.encoder.student_files import CONFIG, TOKENIZER, WEIGHTS
from spacy_lexsub.training.distil_start import load_base, network_from
from spacy_lexsub.types import PARTS_OF_SPEECH, Target, Window
from tests.students import tiny_student

CPU = torch.device("cpu")
ADJ, ADV = PARTS_OF_SPEECH.index("ADJ"), PARTS_OF_SPEECH.index("ADV")


@pytest.fixture
def folder(tiny_model, tmp_path_factory):
    return tiny_student(tiny_model(), tmp_path_factory)


@pytest.fixture
def student(folder):
    return Student(folder, CPU)


def states(student, *texts):
    """Of each text's last word, which is one piece."""
    pieces = student.pieces
    framed = [(*pieces.prefix, *pieces.split(text)[0], *pieces.suffix) for text in texts]
    targets = [Target(Window(ids, ()), len(ids) - 2, len(ids) - 1, "") for ids in framed]
    encoded = student.encode([target.window for target in targets])
    return student.states(encoded, range(len(targets)), targets)


@pytest.mark.parametrize("training", [True, False])
def test_the_body_is_the_bert_that_it_was_made_from(tiny_model, training):
    base, _ = load_base(tiny_model())
    sentences = [[2, 70, 80, 3], [2, 90, 100, 3], [2, 110, 120, 130, 140, 3]]
    levels = network_from(base, [1], 0).train(training).body(sentences)
    plain = [
        base(torch.tensor([ids]), output_hidden_states=True).hidden_states for ids in sentences
    ]
    for found, depth in zip(levels, (0, 2, 5), strict=True):
        assert torch.allclose(found, torch.cat([each[depth][0] for each in plain]), atol=1e-4)


def test_a_state_is_the_mean_of_the_targets_own_pieces(student):
    windows = [Window((2, 70, 80, 90, 100, 3), ()), Window((2, 110, 3), ())]
    found = student.states(student.encode(windows), [0], [Target(windows[0], 2, 4, "")])
    plain = torch.cat(student.model.body([windows[0].ids]), 1)[2:4].mean(0)
    assert torch.allclose(found[0], plain, atol=1e-4)


def test_it_learns_what_only_the_sentence_tells(student):
    found = states(student, "the wine is strong", "the man is strong")
    opinion = student.consider(found, ADJ, ["strong"] * 2, 1)
    assert [student.lemmas[ADJ][row] for row in opinion.best[:, 0]] == ["potent", "muscular"]
    assert student.grammar(found)[0].argmax(1).tolist() == [ADJ, ADJ]


def test_given_lemmas_score_as_they_do_when_proposed(student):
    opinion = student.consider(states(student, "wine is strong", "hot"), ADJ, ["strong", "hot"], 3)
    lemmas = [student.lemmas[ADJ][row] for row in opinion.best.flatten()]
    signals = student.signals(opinion, np.repeat([0, 1], 3), lemmas)
    assert signals.shape == (6, len(SIGNALS))
    assert signals[:, 0] == pytest.approx(opinion.chances.flatten().numpy(), abs=1e-4)


@pytest.mark.parametrize("kind", [ADJ, ADV])  # it was taught no adverb
def test_words_without_a_row_are_scored_whole(student, kind):
    opinion = student.consider(states(student, "the wine is strong"), kind, ["strong"], 3)
    signals = student.signals(opinion, np.zeros(3, int), ["put", "put up with", "put down"])
    assert np.isfinite(signals).all()
    assert not signals[:, SIGNALS.index("student_knows")].any()
    assert len(set(signals[:, SIGNALS.index("student_context")])) == 3


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_a_state_does_not_depend_on_the_batch(folder, dtype):
    student = Student(folder, CPU, dtype)
    together = states(student, "word " * 60, "the man is strong", "the wine is strong", "hot")
    assert torch.allclose(together[2], states(student, "the wine is strong")[0], atol=1e-4)


@pytest.mark.parametrize("dtype", ["float32", "int8", "bfloat16"])
def test_a_loaded_student_saves_the_files_that_it_came_from(folder, tmp_path, dtype):
    state = torch.get_rng_state()
    Student(folder, CPU, dtype).save(tmp_path)
    assert torch.equal(state, torch.get_rng_state())
    for name in (CONFIG, TOKENIZER, WEIGHTS):
        assert (tmp_path / name).read_bytes() == (folder / name).read_bytes()


@pytest.mark.parametrize("name", [CONFIG, TOKENIZER, WEIGHTS])
def test_a_file_cut_short_is_named_as_damage(folder, tmp_path, name):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(ValueError, match="is damaged"):
        Student(copy, CPU)


def test_a_later_format_is_refused(folder, tmp_path):
    (tmp_path / CONFIG).write_text(json.dumps({"version": 2}))
    with pytest.raises(ValueError, match="format 2.*Upgrade"):
        Student(tmp_path, CPU)
