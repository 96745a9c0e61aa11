import json

from tests.helpers import ROOT

SAMPLE = ROOT / "tests/data/sample.jsonl"


def figures_of(cli, folder):
    """A function that runs a command with --output folder/metrics.json, and returns that JSON."""

    def run(*arguments):
        cli(*arguments, "--output", folder / "metrics.json")
        return json.loads((folder / "metrics.json").read_text())

    return run
