import json
import os
import shutil

import pytest
import safetensors.torch
import spacy
import torch
from spacy.tokens import Doc, DocBin, Span

from spacy_lexsub.component import LexSub
from spacy_lexsub.corpus import workers
from spacy_lexsub.evaluation.evaluate import System
from spacy_lexsub.pipelines import describe
from tests.corpus.runs import RECORDS, contents, load, load_docs, stopped_after
from tests.helpers import ROOT, assert_same_records


def write(path, *rows):
    path.write_text("".join(f"{r if isinstance(r, str) else json.dumps(r)}\n" for r in rows))
    return path


def test_fields_and_order_are_kept_through_a_docbin(cli, options, source, expected, tmp_path):
    cli("annotate", source, tmp_path / "out.spacy", *options)
    docs = load_docs(tmp_path / "out.spacy")
    assert [doc.user_data["id"] for doc in docs] == list(range(len(RECORDS)))
    assert docs[0][2]._.substitutes
    errors = cli("annotate", tmp_path / "out.spacy", tmp_path / "out.jsonl", *options).stderr
    assert errors.count("has targets already") == 1
    assert_same_records(load(tmp_path / "out.jsonl"), expected)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_standard_streams(cli, options, encoding):
    for given, fields in {'\n{"text": "big", "id": 4}': {"id": 4}, "big": {}}.items():
        record = json.loads(
            cli("annotate", "-", "-", *options, stdin=given.encode(encoding)).stdout
        )
        assert record.pop("targets") and record == {"text": "big"} | fields


def test_bad_records_are_reported_and_the_rest_goes_on(cli, options, tmp_path):
    spacy.registry.misc("tests.fussy.v1")(lambda: lambda doc: [doc[1]])
    source = write(
        tmp_path / "in.jsonl",
        {"text": "a dog"},
        "oops",
        {"text": "short"},
        {"text": "a dog" + "!" * 20_000},
        '{"text": "a dog", "n": NaN}',
        '{"text": "a dog", "n": [1e999]}',
        {"text": "a cat", "note": "\ud800"},
    )
    command = ["annotate", source, tmp_path / "out.jsonl", *options]
    command += ["--set", 'targets={"@misc": "tests.fussy.v1"}']
    errors = cli(*command, code=1).stderr
    assert all(f"in.jsonl, line {n}" in errors for n in range(2, 7)) and "5 bad records" in errors
    assert "over 1,000 punctuation marks" in errors
    assert "5 bad records" in cli(*command, code=1).stderr
    found = [(record["text"], record.get("note")) for record in load(tmp_path / "out.jsonl")]
    assert found == [("a dog", None), ("a cat", "\ud800")]


def test_targets_are_never_replaced_silently(cli, options, tmp_path):
    ours = {"start": 0, "end": 3, "text": "big", "substitutes": []}
    source = write(
        tmp_path / "in.jsonl",
        {"text": "big", "targets": [ours]},
        {"text": "big", "targets": [ours | {"checked": True}]},
        {"text": "big", "targets": [ours | {"substitutes": ["large"]}]},
        {"text": "old", "targets": [ours]},
    )
    errors = cli("annotate", source, tmp_path / "out.jsonl", *options, code=1).stderr
    assert "line 1: it has targets already" in errors
    assert errors.count("would overwrite its field 'targets'") == 3
    as_docbin = cli("annotate", source, tmp_path / "out.spacy", *options, code=1).stderr
    assert as_docbin.count("would overwrite its field 'targets'") == 3
    (record,) = load(tmp_path / "out.jsonl")
    assert record["targets"][0]["substitutes"]


def test_a_docbins_user_data(cli, options, tmp_path):
    docs = [spacy.blank("en")("a big dog")]
    docs += [docs[0].copy(), docs[0].copy()]
    for doc, data in zip(docs, [{1: 2, "m": {1: "a", "b": 2}}, {"targets": 1}, {"text": "x"}]):
        doc.user_data.update(data)
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "in.spacy")
    errors = cli("annotate", tmp_path / "in.spacy", tmp_path / "out.jsonl", *options, code=1).stderr
    assert "Doc 2: the output would overwrite" in errors and "Doc 3: the output would" in errors
    assert [record["m"] for record in load(tmp_path / "out.jsonl")] == [{"1": "a", "b": 2}]
    cli("annotate", tmp_path / "in.spacy", tmp_path / "out.spacy", *options)
    for doc, found in zip(docs, load_docs(tmp_path / "out.spacy"), strict=True):
        assert doc.user_data.items() <= found.user_data.items()


def test_a_trained_pipeline_adds_only_what_a_doc_lacks(cli, options, tagger, tmp_path, monkeypatch):
    words = "Mary took the big box . It was old".split()
    starts = [True, False, False, True] + [False] * 5
    gold = Doc(
        tagger.vocab,
        words,
        tags=["X"] * 9,
        pos=["NOUN"] * 9,
        lemmas=["x"] * 9,
        heads=[0, 0, 0, 3, 3, 3, 3, 3, 3],
        deps=["ROOT", "a", "b", "ROOT", *"cdefg"],
        ents=["O"] * 4 + ["B-THING"] + ["O"] * 4,
    )
    given = [gold, Doc(tagger.vocab, words, sent_starts=starts), Doc(tagger.vocab, words)]
    DocBin(docs=given).to_disk(tmp_path / "in.spacy")
    (tmp_path / "in.txt").write_text("Mary took the big box.")

    def annotations(doc):
        return [(t.tag_, t.pos_, t.lemma_, t.head.i, t.dep_, t.ent_iob_, t.ent_type_) for t in doc]

    predict, seen = LexSub.predict, []
    monkeypatch.setattr(
        LexSub, "predict", lambda s, docs: seen.extend(map(annotations, docs)) or predict(s, docs)
    )
    options = [*options, "--pipeline", "en_core_web_sm"]
    cli("annotate", tmp_path / "in.spacy", tmp_path / "out.spacy", *options)
    whole, split, bare = load_docs(tmp_path / "out.spacy")
    assert annotations(whole) == seen[0] == annotations(gold) and whole[4]._.substitutes
    assert [t.is_sent_start for t in whole] == [t.is_sent_start for t in split] == starts
    assert split[1].tag_ == "VBD"
    plain = tagger(Doc(tagger.vocab, words))
    assert annotations(bare) == annotations(plain)
    assert [s.text for s in bare.sents] == [s.text for s in plain.sents]
    cli("annotate", tmp_path / "in.txt", tmp_path / "out.jsonl", *options)
    assert [t["text"] for t in load(tmp_path / "out.jsonl")[0]["targets"]] == ["took", "big", "box"]


def test_nothing_is_overwritten(cli, options, tmp_path):
    source, output = write(tmp_path / "in.jsonl", *RECORDS[:2]), tmp_path / "out.jsonl"
    before = source.read_bytes()
    os.link(source, tmp_path / "link.jsonl")
    for given, target in ((source, source), (source, tmp_path / "link.jsonl"), (tmp_path, output)):
        assert "the input" in cli("annotate", given, target, "--overwrite", *options, code=1).stderr
    output.write_text("mine")
    assert "--overwrite" in cli("annotate", source, output, *options, code=1).stderr
    assert (source.read_bytes(), output.read_text()) == (before, "mine")
    cli("annotate", source, output, "--overwrite", *options)
    other = cli("annotate", source, output, *options, "--set", "seed=1", code=1)
    assert "other settings" in other.stderr
    source.write_bytes(before.replace(b"house", b"mouse", 1))
    assert "another input" in cli("annotate", source, output, *options, code=1).stderr


@pytest.mark.parametrize("name", ["out.jsonl", "out.spacy"])
def test_resuming_repeats_no_work_and_spares_a_users_file(
    cli, options, source, tmp_path, monkeypatch, name
):
    command = ["annotate", source, tmp_path / name, *options]
    with stopped_after(1):
        assert "Run it again to resume" in cli(*command, code=130).stderr
    ours = contents(tmp_path)
    (tmp_path / name).write_bytes(b"mine\n" * 100_000)
    assert "left as it is" in cli(*command, code=1).stderr
    assert (tmp_path / name).read_bytes() == b"mine\n" * 100_000
    (tmp_path / name).write_bytes(ours.get(tmp_path / name, b""))

    run, seen = workers.annotate_batch, []
    monkeypatch.setattr(workers, "annotate_batch", lambda *a: seen.extend(a[1]) or run(*a))
    cli(*command)
    assert [record.fields["id"] for record in seen] == list(range(32, len(RECORDS)))
    if name == "out.jsonl":
        ids = [record["id"] for record in load(tmp_path / name)]
    else:
        ids = [doc.user_data["id"] for doc in load_docs(tmp_path / name)]
    assert ids == list(range(len(RECORDS)))


def test_a_docbin_is_known_by_its_annotations(cli, options, tmp_path):
    doc = spacy.blank("en")("a big dog")
    command = ["annotate", tmp_path / "in.spacy", tmp_path / "out.jsonl", *options]
    DocBin(docs=[doc]).to_disk(tmp_path / "in.spacy")
    cli(*command)
    assert "already complete" in cli(*command).stderr
    named, marked = doc.copy(), doc.copy()
    named.ents, marked.spans["lexsub"] = [Span(named, 2, 3, "PET")], [marked[1:2]]
    for changed in (named, marked):
        DocBin(docs=[changed]).to_disk(tmp_path / "in.spacy")
        assert "another input" in cli(*command, code=1).stderr


def test_a_model_is_known_by_its_weights(cli, tiny_model, tmp_path):
    command = ["annotate", write(tmp_path / "in.txt", "big"), tmp_path / "out.jsonl", "--model"]
    cli(*command, tiny_model())
    copy = shutil.copytree(tiny_model(), tmp_path / "copy")
    assert "already complete" in cli(*command, copy, "--device", "cpu").stderr
    weights = safetensors.torch.load((copy / "model.safetensors").read_bytes())
    (copy / "model.safetensors").unlink()
    safetensors.torch.save_file({k: v * 2 for k, v in weights.items()}, copy / "model.safetensors")
    assert "another model" in cli(*command, copy, code=1).stderr


def test_a_ranker_is_known_by_its_content(tiny_nlp, tmp_path):
    rankers = ROOT / "tests/frozen/v1/rankers"
    first = describe(tiny_nlp(ranker=str(rankers / "general.json")))
    for name, same in (("general.json", True), ("no-lexicon.json", False)):
        copy = shutil.copy(rankers / name, tmp_path / "mine.json")
        assert (describe(tiny_nlp(ranker=str(copy))) == first) is same


def test_other_components_are_known_by_their_content(tiny_nlp):
    nlp = tiny_nlp()
    ruler, sentencizer = nlp.add_pipe("entity_ruler"), nlp.add_pipe("sentencizer")
    tagger = nlp.add_pipe("tagger")
    tagger.add_label("A")
    tagger.initialize(lambda: [spacy.training.Example.from_dict(nlp.make_doc("a"), {})])
    found = [describe(nlp)]
    sentencizer.punct_chars = list(sentencizer.punct_chars)[::-1]  # as in another process
    assert describe(nlp) == found[0]
    ruler.add_patterns([{"label": "PET", "pattern": [{"ORTH": "dog"}]}])
    found.append(describe(nlp))
    next(node for node in tagger.model.walk() if node.has_param("b")).get_param("b")[0] += 1
    assert len({*found, describe(nlp)}) == 3


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory"),
        RuntimeError("CUDA error: unspecified launch failure"),
        MemoryError(),
    ],
)
def test_a_device_that_fails_stops_the_run(cli, options, source, expected, tmp_path, error):
    predict, command = LexSub.predict, ["annotate", source, tmp_path / "out.jsonl", *options]

    def failing(self, docs):
        if any(doc.text == RECORDS[40]["text"] for doc in docs):
            raise error
        return predict(self, docs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LexSub, "predict", failing)
        errors = cli(*command, code=1).stderr
    assert "stopped at" in errors and "line 41" in errors and "bad record" not in errors
    cli(*command)
    assert_same_records(load(tmp_path / "out.jsonl"), expected)


def test_an_evaluation_stops_and_refuses_likewise(cli, options, tmp_path, monkeypatch):
    def failing(self, items):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(System, "_answer", failing)
    command = ["evaluate", ROOT / "tests/data/sample.jsonl", *options, "-o", tmp_path / "m.json"]
    assert "stopped at item s1" in cli(*command, code=1).stderr
    before = contents(tmp_path)
    assert "other settings" in cli(*command, "--set", "seed=1", code=1).stderr
    assert contents(tmp_path) == before
