import gc
import itertools
import json
import os
import pickle
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Doc, DocBin

from spacy_lexsub import Substitute
from spacy_lexsub.pipelines import lexsub_of
from spacy_lexsub.types import NO_CHANCES_KEY
from tests import tiny
from tests.helpers import ROOT, assert_same_docs, python

TEXTS = ["a big house", "the old dog ran", "she likes cold water", "they sell wine"]


def test_pipe_equals_single_calls_and_keeps_context(tiny_nlp):
    nlp = tiny_nlp()
    results = list(nlp.pipe(zip(TEXTS, itertools.count()), as_tuples=True, batch_size=3))
    assert [context for _, context in results] == [0, 1, 2, 3]
    for (doc, _), text in zip(results, TEXTS):
        assert_same_docs(doc, nlp(text))


def test_pipe_batches_across_docs_and_streams(tiny_nlp, monkeypatch):
    nlp, sizes = tiny_nlp(preset="fast"), []
    encoder = lexsub_of(nlp)._suggester.load().backend
    encode = encoder.encode
    monkeypatch.setattr(
        encoder, "encode", lambda windows: sizes.append(len(windows)) or encode(windows)
    )
    assert next(nlp.pipe(itertools.cycle(TEXTS), batch_size=4)).text == TEXTS[0]
    assert sizes == [5]  # one more, in which the "a" before "big" is masked


def test_the_error_handler_gets_only_the_bad_doc(tiny_nlp):
    nlp, failed = tiny_nlp(targets="spans"), []
    docs = [nlp.make_doc(text) for text in ("a big house", "word " * 200, "old dog")]
    for doc in docs:
        doc.spans["lexsub"] = [doc[1:]]
    with pytest.raises(ValueError, match="over 500 characters"):
        list(nlp.pipe(docs))
    nlp.set_error_handler(lambda name, pipe, batch, error: failed.extend(batch))
    assert list(nlp.pipe(docs)) == [docs[0], docs[2]] and failed == [docs[1]]
    assert docs[2][1]._.substitutes


def test_threads(tiny_nlp):
    nlp = tiny_nlp()
    with ThreadPoolExecutor(4) as pool:
        docs = list(pool.map(nlp, TEXTS * 3))
    for doc in docs:
        assert_same_docs(doc, nlp(doc.text))


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_worker_processes_after_a_call(tiny_model, tmp_path, start):
    # A tiny model never starts torch's threads, whose absence in a fork is what hangs.
    model = "google-bert/bert-base-uncased" if start == "fork" else tiny_model()
    (tmp_path / "run.py").write_text(f"""
import multiprocessing, spacy, torch
from tests.helpers import assert_same_docs
if __name__ == "__main__":
    multiprocessing.set_start_method({start!r})
    torch.set_num_threads(2)
    nlp = spacy.blank("en")
    nlp.add_pipe("lexsub", config={{"model": {model!r}}})
    serial = [nlp(text) for text in {TEXTS}]
    for pair in zip(serial, nlp.pipe({TEXTS}, n_process=2, batch_size=1), strict=True):
        assert_same_docs(*pair)
    print("same")
""")
    assert python(tmp_path / "run.py", env=os.environ | {"PYTHONPATH": str(ROOT)}) == "same\n"


def test_global_generators_are_untouched_and_the_seed_counts(tiny_nlp):
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()

    nlp, before = tiny_nlp(), states()
    doc = nlp(TEXTS[0])
    assert states() == before
    assert doc[1]._.substitutes != tiny_nlp(seed=1)(TEXTS[0])[1]._.substitutes


def test_a_fresh_process_reads_a_docbin_and_gives_the_same_results(tiny_nlp, tiny_model, tmp_path):
    doc = tiny_nlp()(TEXTS[1])
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "docs.spacy")
    script = f"""
import spacy, sys
nlp = spacy.blank("en")
doc, = spacy.tokens.DocBin().from_disk({str(tmp_path / "docs.spacy")!r}).get_docs(nlp.vocab)
print([token._.substitutes for token in doc])
heavy = ("lexsub.component", "lexsub.encoder.loading")
print([name for name in sys.modules if name.endswith(heavy)])
print(sys.modules["spacy_lexsub.lexicon"].lexicon_for.cache_info().currsize)
nlp.add_pipe("lexsub", config={{"model": {tiny_model()!r}}})
print([token._.substitutes for token in nlp(doc.text)])
"""
    stored, heavy_modules, lexicons, fresh = python("-c", script).splitlines()
    assert stored == fresh == str([token._.substitutes for token in doc])
    assert (heavy_modules, lexicons) == ("[]", "0")


def test_the_stored_layout_is_pinned():
    doc = spacy.blank("en")("a big house")
    doc[1]._.substitutes = [Substitute("large", np.float32(0.5), "large")]
    doc[1:3]._.substitutes = [Substitute("mansion", 0.25, "mansion")]
    assert doc.user_data == {
        ("._.", "substitutes", 2, None): (("large", 0.5, "large"),),
        ("._.", "substitutes", 2, 11): (("mansion", 0.25, "mansion"),),
    }


def test_substitutes_survive_what_spacy_does_to_docs(tiny_nlp):
    nlp = tiny_nlp()
    doc = nlp(TEXTS[1])
    as_json = json.loads(json.dumps(doc.to_json(underscore=["substitutes"])))
    for twin in (doc.copy(), pickle.loads(pickle.dumps(doc)), Doc(nlp.vocab).from_json(as_json)):
        assert_same_docs(doc, twin)
    assert Doc.from_docs([nlp(TEXTS[0]), doc])[4]._.substitutes == doc[1]._.substitutes
    with nlp.memory_zone():
        kept = nlp(TEXTS[1])[1]._.substitutes
    assert kept == doc[1]._.substitutes


def test_two_pipelines_keep_their_own_settings(tiny_nlp):
    three, ten = tiny_nlp(top_k=3), tiny_nlp(top_k=10)
    assert [len(nlp(TEXTS[0])[1]._.substitutes) for nlp in (three, ten, three)] == [3, 10, 3]


def test_a_second_run_leaves_no_stale_list_and_asking_stores_nothing(tiny_nlp):
    nlp = tiny_nlp(targets="none")
    doc = nlp(tiny_nlp()(TEXTS[0]))
    lexsub = lexsub_of(nlp)
    assert lexsub.suggest(doc[1]) and lexsub.explain(doc[1:]) and lexsub.rank(doc[1], iter(["old"]))
    assert lexsub.rank(doc[1], []) == [] and doc.user_data == {}


def test_memory_is_flat(tiny_nlp):
    nlp, generator = tiny_nlp(preset="fast"), random.Random(0)

    def stream(n):
        for _ in nlp.pipe(
            (" ".join(generator.sample(tiny.WORDS[15:30], 4)) for _ in range(n)), batch_size=20
        ):
            pass
        gc.collect()
        return tracemalloc.get_traced_memory()[0], sum(
            type(each) is torch.Tensor for each in gc.get_objects()
        )

    stream(200)
    tracemalloc.start()
    try:
        # The first stream renews the bounded caches, whose older entries were not traced.
        (before, tensors_before), (after, tensors_after) = stream(100), stream(200)
    finally:
        tracemalloc.stop()
    assert after - before < 200_000 and tensors_after == tensors_before


def test_analyze_pipes_and_initialize(tiny_nlp):
    nlp = tiny_nlp()
    nlp.initialize()
    assert "token._.substitutes" in nlp.analyze_pipes()["summary"]["lexsub"]["assigns"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"preset": "best"}, "one of paper, fast, default, accurate"),
        ({"targets": "nouns"}, "one of content, all, none, spans"),
        ({"top_k": 0}, "from 1 to 1,000"),
        ({"top_k": 10**9}, "from 1 to 1,000"),
        ({"top_k": True}, "whole number"),
        ({"min_score": "high"}, "a number"),
        ({"exclude": "big"}, "a list of words"),
        ({"allow_offensive": "no"}, "true or false"),
        ({"spelling": "canadian"}, "american, british"),
        ({"seed": 0.5}, "whole number"),
        ({"method": {"neighbors": 3}}, "neighbours"),
        ({"method": {"dropout": 2}}, "from 0 to 1"),
        ({"method": {"proposer": "guess"}}, "dropout, keep, mask, wordnet"),
        ({"method": {"alpha": 0.1}}, "no effect without rank_by 'combined'"),
        ({"method": {"proposer": "keep", "dropout": 0.1}}, "no effect"),
        ({"preset": "fast", "method": {"neighbours": 2}}, "depth above 0"),
        ({"preset": "fast", "method": {"rank_by": "validation"}}, "depth above 0"),
        ({"preset": "paper", "ranker": "mine.json"}, "rank_by 'fitted'"),
        ({"preset": "paper", "spelling": "british"}, "fitted preset"),
        ({"model": {"device": "tpu"}}, "cpu, cuda"),
        ({"model": {"dtype": "int4"}}, "float16"),
        ({"model": {"dtype": "int8", "device": "cuda"}}, "int8 is for the CPU"),
        ({"model": " "}, "a hub name or a folder"),
        ({"verify": "yes"}, "true or false"),
        ({"preset": "paper", "verify": True}, "fitted preset"),
        ({"model": 3}, "model's name"),
    ],
)
def test_bad_settings_name_the_fix(config, message):
    with pytest.raises(ValueError, match=message):
        spacy.blank("en").add_pipe("lexsub", config=config)


def test_bad_calls_and_limits(tiny_nlp):
    nlp = tiny_nlp()
    lexsub, doc = lexsub_of(nlp), nlp.make_doc("a big  house " + "word " * 200)
    for call, error, message in [
        (lambda: lexsub.suggest(doc[1], min_score=float("inf")), ValueError, "a number"),
        (lambda: lexsub.suggest("big"), TypeError, "Token or a Span"),
        (lambda: lexsub.suggest(doc[1], top_k=1001), ValueError, "1,000"),
        (lambda: lexsub.suggest(doc[:]), ValueError, "over 500 characters"),
        (lambda: lexsub.rank(doc[1], "large"), TypeError, "list of strings"),
        (lambda: lexsub.rank(doc[1], [" "]), ValueError, "0 pieces"),
        (lambda: lexsub.rank(doc[1], ["x" * 501]), ValueError, "over 500 characters"),
        (lambda: lexsub.rank(doc[1], itertools.repeat("old")), ValueError, "more than 10,000"),
        (lambda: lexsub.rank(doc[2], ["old"]), ValueError, "blank"),
        (lambda: tiny_nlp(method={"depth": 9})("big"), ValueError, "has 5 layers"),
        (lambda: tiny_nlp(ranker="absent.json")("big"), OSError, "lexsub fit"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_the_viewer_is_told_when_scores_are_not_chances(tiny_nlp):
    doc = tiny_nlp(preset="paper", method={"neighbours": 0})(TEXTS[0])
    assert doc.user_data[NO_CHANCES_KEY]
    assert NO_CHANCES_KEY not in tiny_nlp()(doc).user_data
