import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers

from spacy_lexsub.corpus.checkpoint import locked
from spacy_lexsub.encoder.pieces import Pieces
from spacy_lexsub.encoder.student_files import CONFIG, WEIGHTS
from spacy_lexsub.encoder.student_network import strength_of
from spacy_lexsub.training import distil as training
from spacy_lexsub.training.distil import CHECKPOINT, Recipe, distil
from spacy_lexsub.training.distil_batches import batches_of, sentences_of
from spacy_lexsub.training.distil_start import load_base
from spacy_lexsub.training.distil_tables import count
from spacy_lexsub.types import PARTS_OF_SPEECH
from tests.students import LESSONS, labels_in, record, write_labels

ADJ = PARTS_OF_SPEECH.index("ADJ")


def readings(labels):
    pairs = zip(labels.lemmas, labels.classes)
    return [(labels.words[lemma], PARTS_OF_SPEECH[kind]) for lemma, kind in pairs]


def test_without_a_tagger_the_substitutes_tell_the_part_of_speech(tmp_path):
    records = [
        record("they report it", "report", {"announce": 0.6, "describe": 0.5}),
        record("a long report", "report", {"paper": 0.6, "summary": 0.5}),
        record(*LESSONS[2]),
    ]
    labels = labels_in(tmp_path, records)
    assert readings(labels) == [("report", "VERB"), ("report", "NOUN"), ("buy", "VERB")]
    assert labels.tag_names == []


def test_a_tagger_gives_lemmas_and_tags(tmp_path, tagger):
    records = [
        record(text, "bought", {"purchase": 0.9}) for text in ("I bought it.", "I have bought it.")
    ]
    labels = labels_in(tmp_path, records, tagger)
    assert readings(labels) == [("buy", "VERB")] * 2
    assert [labels.tag_names[tag] for tag in labels.tags] == ["VBD", "VBN"]


def test_opposites_are_not_learned(tmp_path):
    labels = labels_in(tmp_path, [record(*LESSONS[0])])
    kept = labels.substitutes[labels.scores > 0]
    assert [labels.words[word] for word in kept] == ["potent", "heady"]


def test_targets_keep_their_words_in_long_records(tmp_path, tiny_model):
    texts = ["It was hot. They sell a house. He left.", "word " * 300 + "house word"]
    labels = labels_in(tmp_path, [record(text, "house", {"home": 0.5}) for text in texts])
    assert labels.texts[0] == "They sell a house."
    pieces = Pieces(load_base(tiny_model())[1], 160)
    sentences = sentences_of(labels, pieces)
    assert [s.ids[s.starts[0] : s.ends[0]] for s in sentences] == [pieces.of_word("house")] * 2
    assert max(len(s.ids) for s in sentences) <= 160
    batches = batches_of(sentences * 40, np.random.default_rng(0))
    assert len(batches) > 1
    assert sorted(s.targets[0] for batch in batches for s in batch) == [0] * 40 + [1] * 40


def test_a_target_has_none_of_the_pieces_that_touch_it(tmp_path, tiny_model):
    labels = labels_in(tmp_path, [record("the old (house) is big", "house", {"home": 0.5})])
    pieces = Pieces(load_base(tiny_model())[1], 160)
    (found,) = sentences_of(labels, pieces)
    assert found.ids[found.starts[0] : found.ends[0]] == pieces.of_word("house")


def test_a_target_is_left_out_of_the_table_that_it_is_trained_with(tmp_path):
    lessons = count(labels_in(tmp_path, [record(*LESSONS[0]), record(*LESSONS[1])]))
    counts = lessons.counts[ADJ]
    found = counts.without_own(lessons.rows[:1], lessons.substitutes[:1], lessons.shares[:1])
    assert [counts.lemmas[row] for row in found.rows] == ["muscular", "sturdy"]
    assert torch.allclose(found.strengths, strength_of(lessons.shares[1, :2]), atol=1e-3)
    back = counts.backward.look_up(torch.tensor([counts.lemmas.index("potent")]))
    assert [counts.lemmas[row] for row in back.rows] == ["strong"]


def test_a_stopped_run_resumes_to_the_same_student(tmp_path, tiny_model, monkeypatch):
    labels, recipe = labels_in(tmp_path), Recipe(tiny_model(), epochs=4)
    state = torch.get_rng_state()
    distil(labels, tmp_path / "whole", recipe)
    assert torch.equal(state, torch.get_rng_state())

    step, steps = training._Run._step, []

    def stopping(run, *arguments):
        steps.append(run.figures["steps"])
        if steps == [0, 1, 2]:
            raise KeyboardInterrupt
        step(run, *arguments)

    monkeypatch.setattr(training, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(training._Run, "_step", stopping)
    output = tmp_path / "stopped"
    with pytest.raises(KeyboardInterrupt):
        distil(labels, output, recipe)
    with pytest.raises(ValueError, match="other labels or settings"):
        distil(labels_in(tmp_path, [record(*LESSONS[0])]), output, recipe)
    distil(labels, output, recipe)
    assert steps == [0, 1, 2, 2, 3]
    assert (output / WEIGHTS).read_bytes() == (tmp_path / "whole" / WEIGHTS).read_bytes()
    assert not (output / CHECKPOINT).exists()


def test_a_time_limit_ends_the_training_with_a_student(tmp_path, tiny_model):
    recipe = Recipe(tiny_model(), epochs=50, minutes=1e-9)
    assert distil(labels_in(tmp_path), tmp_path / "student", recipe)["steps"] == 1
    assert (tmp_path / "student" / CONFIG).exists()


def test_the_command_trains_on_what_annotate_wrote(tmp_path, cli, tiny_model):
    text, labels, output = tmp_path / "text.txt", tmp_path / "labels.jsonl", tmp_path / "student"
    text.write_text("They bought a big house.\nThe wine is strong.\n")
    cli("annotate", text, labels, "--preset", "fast", "--model", tiny_model())
    command = ("distil", labels, output, "--base", tiny_model())
    assert "Training" in cli(*command).output
    assert "buy" in json.loads((output / CONFIG).read_text())["lemmas"][1]
    assert "--overwrite" in cli(*command, code=1).output
    cli(*command, "--overwrite")


GOOD = record(*LESSONS[2])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"text": "plain"}, "line 2: it has no field 'targets'"),
        (GOOD | {"text": "short"}, "line 2: a target lies outside"),
        (GOOD | {"targets": [{"substitutes": []}]}, "line 2: a target needs"),
        (record("a house", "house", {"home": -3.0}), "line 2: a score is not between"),
    ],
)
def test_bad_labels_are_refused(tmp_path, cli, bad, message):
    labels = write_labels(tmp_path / "labels.jsonl", [GOOD, bad])
    assert message in cli("distil", labels, tmp_path / "student", code=1).output
    assert not (tmp_path / "student").exists()


def test_what_cannot_be_trained_is_refused(tmp_path, cli, tiny_model):
    labels, output = write_labels(tmp_path / "labels.jsonl"), tmp_path / "student"
    empty = write_labels(tmp_path / "empty.jsonl", [{"text": "of", "targets": []}])
    for arguments, message in [
        ((empty, output), "has no noun"),
        ((labels, tmp_path), "holds other files"),
        ((labels, output, "--device", "abacus"), "--device"),
        ((labels, output, "--base", tiny_model("distilbert")), "BERT's architecture"),
        ((labels, output, "--base", tiny_model(), "--frozen-layers", 9), "5 layers"),
    ]:
        assert message in cli("distil", *arguments, code=1).output


def test_two_runs_do_not_share_a_folder(tmp_path, tiny_model):
    with locked(tmp_path / "student"), pytest.raises(BlockingIOError, match="Another run"):
        distil(labels_in(tmp_path), tmp_path / "student", Recipe(tiny_model()))


def test_a_base_that_would_be_partly_random_is_refused(tmp_path, tiny_model):
    no_tokenizer, no_layer = (Path(shutil.copytree(tiny_model(), tmp_path / n)) for n in "ab")
    for path in no_tokenizer.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(ValueError, match="no usable tokenizer"):
        load_base(str(no_tokenizer))
    weights = safetensors.torch.load((no_layer / "model.safetensors").read_bytes())
    kept = {name: each for name, each in weights.items() if ".layer.4." not in name}
    safetensors.torch.save_file(kept, no_layer / "model.safetensors")
    with pytest.raises(ValueError, match=r"lacks weights \(encoder.layer.4.* Set --base"):
        load_base(str(no_layer))


def test_a_base_brings_no_remote_code_and_is_not_sent_for_conversion(monkeypatch):
    asked = set()

    def refuse(name, trust_remote_code=None, **options):
        asked.add((trust_remote_code, os.environ.get("DISABLE_SAFETENSORS_CONVERSION")))
        raise OSError("It has no safetensors.")

    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", refuse)
    with pytest.raises(OSError, match="Set --base to a BERT with safetensors"):
        load_base("someone/old")
    assert asked == {(False, "1")}
