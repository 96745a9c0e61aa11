import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
WINE = "The wine he sent to me as my birthday gift is too strong to drink."


def token(doc, text):
    return next(each for each in doc if each.text == text)


def offered(doc, text):
    return [each.text for each in token(doc, text)._.substitutes]


def assert_same(first, second):
    """Two lists of substitutes: the same words, at least one, and scores within 1e-4."""
    assert first
    assert [(s.text, s.lemma) for s in first] == [(s.text, s.lemma) for s in second]
    assert [s.score for s in first] == pytest.approx([s.score for s in second], abs=1e-4)


def assert_same_docs(first, second):
    assert first.text == second.text
    assert any(each._.substitutes for each in first)
    for one, other in zip(first, second, strict=True):
        if one._.substitutes or other._.substitutes:
            assert_same(one._.substitutes, other._.substitutes)


def assert_same_records(found, expected):
    def parts(records):
        scores = [s.pop("score") for r in records for t in r["targets"] for s in t["substitutes"]]
        return records, scores

    (found, scores), (expected, expected_scores) = (
        parts(json.loads(json.dumps(r))) for r in (found, expected)
    )
    assert found == expected
    assert scores and scores == pytest.approx(expected_scores, abs=1e-4)


def python(*arguments, **options):
    """Run Python in a fresh process, and return what it printed."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
