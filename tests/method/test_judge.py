import pytest
import torch
from safetensors.torch import load_file, save_file

from spacy_lexsub.encoder.judge import Judge
from spacy_lexsub.method.features.validation import JUDGEMENT, Validation
from spacy_lexsub.method.scorers.ranker import Ranker
from spacy_lexsub.pipelines import lexsub_of, suggester_of
from tests.method.test_features import WORDS, batch_of
from tests.reference import Reference


def random_judge(layers, width):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        judge = Judge(layers, len(layers) * width).requires_grad_(False)
        for values in (judge.mean, judge.scale, judge.sum.weight):
            values.normal_()
    return judge


@torch.inference_mode()
@pytest.mark.parametrize("word", ["small", "very large"])
def test_it_reads_the_states_of_whole_passes_and_moves_no_other_signal(tiny_nlp, tiny_model, word):
    nlp, reference = tiny_nlp(), Reference(tiny_model())
    backend, batch = suggester_of(nlp).load().backend, batch_of(nlp, " ".join(WORDS), 4, word)
    judge = random_judge((1, 5), backend.embeddings.shape[1])

    def states(word):
        ids = reference.sequence([*WORDS[:4], word, *WORDS[5:]])[0]
        found = reference.model(ids, output_hidden_states=True).hidden_states
        own = slice(5, 5 + len(reference.pieces(word)))
        return torch.cat([found[layer][:, own].mean(1) for layer in judge.layers], dim=1)

    # The judge's last layer lies past the depth of validation.
    plain, judged = (Validation(backend, None, 3, True, each)(batch)[0] for each in (None, judge))
    assert judged[:-1] == pytest.approx(plain, abs=1e-6)
    assert judged[-1] == pytest.approx(judge(states(word), states(WORDS[4])).item(), abs=1e-3)


def test_its_file_keeps_its_verdicts_and_has_a_version(tmp_path):
    judge, path = random_judge((2, 4), 8), tmp_path / "judge.safetensors"
    judge.write(path)
    new, old = torch.randn(2, 5, 16, generator=torch.Generator().manual_seed(0))
    before = torch.get_rng_state()
    read = Judge.read(path)
    assert torch.equal(before, torch.get_rng_state())
    assert read.layers == (2, 4) and torch.allclose(read(new, old), judge(new, old), atol=0.01)
    save_file(load_file(path), tmp_path / "newer", {"format": "2", "layers": "2 4"})
    with pytest.raises(ValueError, match="another release"):
        Judge.read(tmp_path / "newer")


@pytest.mark.parametrize("model, width", [("bert-base-uncased", 768), ("roberta-large", 1024)])
def test_each_model_with_a_ranker_of_its_own_has_a_judge_that_the_ranker_reads(model, width):
    judge = Judge.shipped(model)
    assert len(judge.mean) == len(judge.layers) * width and Ranker.shipped(model).reads(JUDGEMENT)


def test_a_ranker_that_reads_a_judge_is_refused_for_a_model_without_one(tiny_nlp, tmp_path):
    Ranker.shipped("bert-base-uncased").write(tmp_path / "ranker.json")
    with pytest.raises(ValueError, match="'judgement'.* another model"):
        tiny_nlp(ranker=str(tmp_path / "ranker.json"))("the old man")


@torch.inference_mode()
def test_the_shipped_judge_follows_the_sense(nlp):
    (feature, _) = suggester_of(nlp).load().stages[-1].features

    def lead(text):
        one, other = (feature(batch_of(nlp, text, 2, w))[0, -1] for w in ("manages", "jogs"))
        return one - other

    assert lead("My aunt runs a small hotel.") > max(1, lead("My aunt runs in the park daily.") + 1)
    assert JUDGEMENT in lexsub_of(nlp).explain(nlp.make_doc("A big house.")[1])[0]
