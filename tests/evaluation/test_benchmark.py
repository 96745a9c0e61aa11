import pytest

from tests.commands import figures_of


@pytest.fixture
def run(cli, tmp_path):
    return figures_of(cli, tmp_path)


def test_benchmark_gives_every_system_the_same_targets(run, tiny_model, tmp_path):
    (tmp_path / "texts.txt").write_text("a big house\nthe old dog ran\n")
    found = run(
        "benchmark", tmp_path / "texts.txt", "--model", tiny_model(), "--preset", "fast:int8"
    )
    assert [value for name, value in found.items() if name.endswith("/targets")] == [5] * 4
    fast, fill_mask, exact, _ = (
        value for name, value in found.items() if name.endswith("/targets_per_second")
    )
    ratios = [found[f"fast:int8/speed_vs_{name}"] for name in ("fill_mask", "exact")]
    assert ratios == [fast / fill_mask, fast / exact]
    assert 0 < found["fast:int8/outside_model_ms"] < 1000 / fast
