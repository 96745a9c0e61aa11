import shlex

import pytest
from weasel.util import load_project_config

from spacy_lexsub.cli.options import unquoted_path
from tests.helpers import ROOT


def commands(data, *, windows):
    """Each command's arguments, split as weasel splits them."""
    config = load_project_config(ROOT, overrides={"vars.data": data})
    lines = [line for command in config["commands"] for line in command["script"]]
    return [shlex.split(line, posix=not windows) for line in lines]


def test_windows_keeps_quotes_only_where_they_are_dropped():
    pairs = zip(*(commands("C:/my data", windows=each) for each in (True, False)), strict=True)
    quoted = [
        (command, i, plain)
        for command, expected in pairs
        for i, (argument, plain) in enumerate(zip(command, expected, strict=True))
        if argument != plain
    ]
    assert quoted
    for command, i, plain in quoted:
        assert command[i - 1] == "--data" or command[2].startswith(
            ("scripts.lexicon", "scripts.pairs")
        )
        assert unquoted_path(command[i]).as_posix() == plain


@pytest.mark.parametrize("windows", [False, True])
def test_a_data_folder_with_spaces_reaches_the_command(cli, tmp_path, windows):
    folder = tmp_path / "Ana's data"
    command = next(c for c in commands(folder.as_posix(), windows=windows) if "--data" in c)
    assert f"needs {folder / 'lst_'}" in cli(*command[4:], code=1).stderr
