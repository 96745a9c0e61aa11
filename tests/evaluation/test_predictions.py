import gzip
import json

import pytest

from tests.commands import figures_of


@pytest.fixture
def run(cli, tmp_path):
    return figures_of(cli, tmp_path)


@pytest.mark.parametrize(
    ("file", "dataset", "task", "within", "expected"),
    [
        (
            "ls07-trial.oot",
            "ls07-trial",
            "generate",
            0.01,
            {
                "best": 19.23,
                "best_mode": 32.02,
                "oot": 53.29,
                "oot_mode": 67.00,
                "p@1": 46.78,
                "items": 295,
                "items_with_mode": 203,
            },
        ),
        ("ls07-trial.ranked.json", "ls07-trial", "rank", 0.01, {"gap": 61.82, "items": 297}),
        (
            "swords-dev.json",
            "swords-dev",
            "generate",
            0.3,
            {
                "strict_acceptable_f10": 26.50,
                "strict_conceivable_f10": 41.45,
                "lenient_acceptable_f10": 34.42,
                "lenient_conceivable_f10": 62.11,
            },
        ),
    ],
)
def test_we_agree_with_the_official_scorers(run, data, file, dataset, task, within, expected):
    found = run(
        "score",
        dataset,
        data / "scorer-checks" / file,
        "--data",
        data / "benchmarks",
        "--task",
        task,
    )
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=within)


def test_the_swords_format(run, tmp_path):
    swords = {
        "contexts": {"c": {"context": "Two dogs ran."}},
        "targets": {"t": {"context_id": "c", "target": "dogs", "offset": 4, "pos": "NOUN"}},
        "substitutes": {word: {"target_id": "t", "substitute": word} for word in ("hound", "cat")},
        "substitute_labels": {"hound": ["TRUE", "UNSURE", "UNSURE"], "cat": ["FALSE"]},
    }
    (tmp_path / "s.json.gz").write_bytes(gzip.compress(json.dumps(swords).encode()))
    (tmp_path / "p.json").write_text('{"substitutes": {"t": [["dog", 3], ["Hounds", 2]]}}')
    assert run("score", tmp_path / "s.json.gz", tmp_path / "p.json")["strict_acceptable_f10"] == 100
