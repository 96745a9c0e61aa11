import shutil

import pytest
import srsly

from spacy_lexsub.evaluation import datasets
from spacy_lexsub.evaluation.predictions import Predictions
from spacy_lexsub.scoring.metrics import summarise
from tests.helpers import ROOT


def test_the_published_files_load(data):
    folder = data / "benchmarks"
    for name, sizes in {
        "ls07-test": (1696, 1230),
        "coinco-test": (10011, 7111),
        folder / "lst_all.xml": (1991, 1433),
    }.items():
        dataset = datasets.load_dataset(str(name), folder)
        found = summarise(Predictions({}).counts(dataset, "generate"), intervals=False)
        assert (found["items"], found["items_with_mode"]) == sizes
    assert not any("&#" in item.text for item in dataset.items)
    coinco = datasets.load_dataset("coinco-test", folder)
    assert len(coinco.items) - len(datasets.without_fitting_items(coinco, folder).items) == 383


def test_coinco_dev_holds_nothing_of_swords_test(data):
    folder = data / "benchmarks"
    ids = {item.id for item in datasets.load_dataset("coinco-dev", folder).items}
    held_out = (folder / "coinco_dev.swords_test_ids.txt").read_text().split()
    assert len(ids) == 5388 - 782 and ids.isdisjoint(held_out)


def test_a_wrong_download_is_refused(cli, data, tmp_path):
    assert "project assets" in cli("evaluate", "ls07-trial", "--data", tmp_path, code=1).stderr
    for name in datasets.NAMES["ls07-trial"]:
        shutil.copyfile(data / "benchmarks" / name, tmp_path / name)
    (tmp_path / "lst_trial.gold").write_text("")
    assert "checksum" in cli("evaluate", "ls07-trial", "--data", tmp_path, code=1).stderr


def test_the_projects_assets_have_the_same_checksums():
    assets = srsly.read_yaml(ROOT / "project.yml")["assets"]
    assert {each["dest"].rpartition("/")[2]: each["checksum"] for each in assets} == datasets.MD5


GOOD = '{"text": "a big dog", "start": 2, "end": 5, "gold": {"large": 2}}\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("own.jsonl", GOOD + GOOD.replace("5", "50")),
        ("own.jsonl", GOOD + GOOD.replace("gold", "answers")),
        ("own.jsonl", GOOD + GOOD[:20]),
        ("own.preprocessed", "big.a\t1\t1\ta big dog\nbig.a\t2\t7\ta big dog\n"),
        (
            "own.xml",
            '<lexelt item="big.a">\n<instance id="1"><context>a big dog</context></instance>',
        ),
    ],
)
def test_a_bad_line_is_named(cli, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert f"{name}, line 2" in cli("evaluate", tmp_path / name, code=1).stderr
