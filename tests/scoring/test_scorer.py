import json

import pytest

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
