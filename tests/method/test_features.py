"""Features against plain references."""

import numpy as np
import pytest
import torch
import transformers

from spacy_lexsub.encoder.entailment import EntailmentModel
from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.method.batch import Batch, Candidate
from spacy_lexsub.method.features.entailment import Entailment
from spacy_lexsub.method.features.fluency import Fluency, Frame
from spacy_lexsub.method.features.lexical import Collocation, SwapRates
from spacy_lexsub.method.vocabulary import Vocabulary
from spacy_lexsub.pipelines import suggester_of
from tests.lexicon.slots import frame_signals, slot_of
from tests.reference import Reference

WORDS = "the old man took big box to city".split()


def batch_of(nlp, text, k, word):
    """A batch of one target, and where a word stands in it."""
    suggester = suggester_of(nlp)
    cascade = suggester.load()
    ((_, batch),) = cascade.batches(list(suggester.targets([nlp.make_doc(text)[k : k + 1]])))
    batch, [[(column, _)]] = cascade.proposer.consider(batch, [[word]], False)
    return batch.taking(np.array([[column]]), np.array([[True]]))


def with_whole_passes(nlp):
    """The backend, which from now on makes each prediction as the reference does."""
    backend = suggester_of(nlp).load().backend
    predict = backend.predict
    backend.predict = lambda sentences, probes: predict(
        sentences, [probe._replace(exact=True) for probe in probes]
    )
    return backend


@torch.inference_mode()
@pytest.mark.parametrize("k", [1, 4])
def test_the_frame_over_every_word_is_that_of_whole_passes(tiny_nlp, tiny_model, k):
    nlp, reference = tiny_nlp(), Reference(tiny_model())
    batch = batch_of(nlp, " ".join(WORDS), k, "small")
    backend = with_whole_passes(nlp)

    def chances(*masked):
        ids = reference.sequence(WORDS)[0]
        ids[0, [1 + i for i in masked]] = reference.tokenizer.mask_token_id
        found = reference.model(ids).logits[0, 1 + k].log_softmax(0)
        return found[[*reference.pieces("small"), *reference.pieces(WORDS[k])]].numpy()

    alone = chances(k)
    left, right = alone - chances(k - 1, k), alone - chances(k, k + 1)
    changes = [new - own for new, own in (alone, left, right)]
    expected = [*changes, min(0, *changes[1:]), alone[1], left[1], right[1]]
    assert Frame(backend)(batch)[0] == pytest.approx(expected, abs=1e-3)


@torch.inference_mode()
def test_fluency_compares_the_two_words_in_a_masked_place(tiny_nlp, tiny_model):
    nlp, reference = tiny_nlp(), Reference(tiny_model())
    with_whole_passes(nlp)
    new, own = (reference.proposal(WORDS, 4, word, keep=None) for word in ("small", "big"))
    found = Fluency()(batch_of(nlp, " ".join(WORDS), 4, "small"))[0]
    assert found == pytest.approx([new - own, own, 0], abs=1e-3)


def test_collocation_reads_a_passive_by_its_participle():
    english, slot = lexicon_for("en"), slot_of("It is [linked/VBN] to diet.")
    batch = Batch([], list, [], [slot]).holding([[Candidate("Related", "relate", ())]], [1], None)
    expected, bare = frame_signals(["related", "relate"], ["relate"] * 2, slot)
    assert expected != pytest.approx(bare)
    assert Collocation(english)(batch)[0] == pytest.approx(expected, abs=1e-5)


def test_swap_rates_tell_a_word_that_is_never_fine_from_one_that_was_not_rated():
    asked = {
        "They [bought/VBD] it.": ["acquire", "repurchase", "eat"],
        "A [flurble/NN].": ["acquire"],
        "A good [buy/NN].": ["steal"],
    }
    lists = [[Candidate("", lemma, ()) for lemma in each] for each in asked.values()]
    batch = Batch([], list, [], list(map(slot_of, asked))).holding(lists, [3, 1, 1], None)
    expected = [[5 / 9, 1, 1, 1], [0, 1, 1, 1], [0, 0, 1, 1], [0, 0, 0, 0], [1 / 9, 1, 7 / 9, 1]]
    assert SwapRates(lexicon_for("en"))(batch) == pytest.approx(np.array(expected))


@torch.inference_mode()
def test_fluency_and_the_frame_see_a_wrong_preposition(nlp):
    frame = Frame(suggester_of(nlp).load().backend)
    good, bad = (
        batch_of(nlp, "The illness is linked to poor diet.", 3, word)
        for word in ("connected", "associated")
    )
    right = frame.signals.index("frame_right")
    assert frame(good)[0, right] > frame(bad)[0, right] + 1
    plain, odd = (batch_of(nlp, "She drank strong tea.", 2, w) for w in ("hot", "muscular"))
    assert Fluency()(plain)[0, 0] > Fluency()(odd)[0, 0] + 1


@torch.inference_mode()
def test_entailment_reads_both_ways_with_the_article_repaired(tiny_nlp, tiny_verifier):
    batch = batch_of(tiny_nlp(), "it was a big <mask> house", 3, "old")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_verifier)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(tiny_verifier)
    texts = ("it was a big < mask > house", "it was an old < mask > house")
    chances = torch.cat(
        [model(**tokenizer(*pair, return_tensors="pt")).logits for pair in (texts, texts[::-1])]
    ).softmax(1)
    entails, contradicts = chances[:, 1], chances[:, 0]
    expected = [*sorted(entails.logit()), 1 - entails.prod(), contradicts.max().log()]
    verifier = EntailmentModel(tiny_verifier, torch.device("cpu"), "float32")
    found = Entailment(verifier, lexicon_for("en"))(batch)[0]
    assert found == pytest.approx(np.array(expected), abs=1e-4) and found[0] != found[1]


@torch.inference_mode()
def test_likeness_is_the_cosine_of_centred_embeddings_for_words_and_other_pieces(tiny_nlp):
    backend = suggester_of(tiny_nlp()).load().backend
    vocabulary, table = Vocabulary(backend, lexicon_for("en")), backend.embeddings
    words = vocabulary.of_words(torch.arange(len(table))[None])[0]
    assert 0 < len(words) < len(table)
    centred = table - table[words].mean(0)
    own = vocabulary.directions([[5], [9]])
    expected = torch.cosine_similarity(centred[[5, 9], None], centred[None], dim=2)
    owners, pieces = np.indices(expected.shape).reshape(2, -1)
    found = vocabulary.likeness_at(own, vocabulary.likeness(own), owners, pieces)
    assert found == pytest.approx(expected.flatten().numpy(), abs=1e-5)
