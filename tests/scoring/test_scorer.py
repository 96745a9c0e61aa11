import json

import pytest
from spacy.training import Corpus

from tests.commands import SAMPLE, figures_of
from tests.helpers import python


@pytest.fixture
def run(cli, tmp_path):
    return figures_of(cli, tmp_path)


def test_spacy_evaluate_on_a_converted_docbin(cli, run, tiny_nlp, tmp_path):
    tiny_nlp().to_disk(tmp_path / "saved")
    cli("convert", SAMPLE, tmp_path / "gold.spacy")
    python("-m", "spacy", "evaluate", "saved", "gold.spacy", "--output", "spacy.json", cwd=tmp_path)
    ours = run("evaluate", SAMPLE, "--pipeline", tmp_path / "saved", "--raw")
    assert (
        100 * json.loads((tmp_path / "spacy.json").read_text())["lexsub_oot"]
        == pytest.approx(ours["oot"])
        != 0
    )


@pytest.mark.parametrize("gold_preproc", [False, True])
def test_tokenised_and_capitalised_gold_is_scored(cli, tiny_nlp, tmp_path, gold_preproc):
    nlp = tiny_nlp()
    first = nlp.get_pipe("lexsub").suggest(nlp.make_doc("a big House")[2])[0].lemma
    (tmp_path / "own.preprocessed").write_text("house.n\t1\t2\ta big House\n")
    (tmp_path / "own.gold").write_text(f"house.n 1 :: {first.title()} 2;")
    cli("convert", tmp_path / "own.preprocessed", tmp_path / "gold.spacy")
    examples = list(Corpus(tmp_path / "gold.spacy", gold_preproc=gold_preproc)(nlp))
    assert nlp.evaluate(examples)["lexsub_best"] == 1
