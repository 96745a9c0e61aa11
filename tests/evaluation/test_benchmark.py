import pytest

from tests.commands import figures_of


@pytest.fixture
def run(cli, tmp_path):
    return figures_of(cli, tmp_path)


def test_benchmark_gives_every_system_the_same_targets(run, tiny_model, tmp_path):
    (tmp_path / "texts.txt").write_text("a big house\nthe old dog ran\n")
    found = run("benchmark", tmp_path / "texts.txt", "--model", tiny_model(), "--preset", "fast")
    assert [value for name, value in found.items() if name.endswith("/targets")] == [5, 5, 5]
    fast, fill_mask, exact = (
        value for name, value in found.items() if name.endswith("/targets_per_second")
    )
    assert (found["fast/speed_vs_fill_mask"], found["fast/speed_vs_exact"]) == (
        fast / fill_mask,
        fast / exact,
    )
