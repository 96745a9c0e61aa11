"""The folder of a saved component: lexsub.json, ranker.json and the model's own files."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from ..method.ranker import Ranker
from .config import Settings
from .presets import Method
from .suggester import Suggester

FORMAT = 1
_STATE, _RANKER, _MODEL = "lexsub.json", "ranker.json", "model"


def save(suggester: Suggester, path: Path) -> None:
    if path.exists() and any(path.iterdir()) and not (path / _STATE).exists():
        raise FileExistsError(f"{path} holds other files. Save lexsub in a folder of its own.")
    settings = suggester.settings
    state = {
        "format": FORMAT,
        "model": suggester.shim.name,
        "method": asdict(suggester.method),
        # What the config said, so that loading can tell an override from a repeat.
        "settings": {
            "preset": settings.preset,
            "method": dict(settings.method),
            "ranker": settings.ranker,
        },
    }
    path.mkdir(parents=True, exist_ok=True)
    # The weights in use may be mapped from the very files that this replaces.
    with TemporaryDirectory(dir=path.parent) as name, suggester.alone():
        fresh = Path(name)
        suggester.shim.to_disk(fresh / _MODEL)
        if suggester.method.fitted:
            suggester.ranker.write(fresh / _RANKER)
        (fresh / _STATE).write_text(json.dumps(state, indent=2) + "\n", "utf-8")
        shutil.rmtree(path / _MODEL, ignore_errors=True)
        (path / _RANKER).unlink(missing_ok=True)
        for entry in list(fresh.iterdir()):
            entry.replace(path / entry.name)


def load(suggester: Suggester, path: Path) -> Suggester:
    """A suggester with the saved model, method and ranker, and the config's other settings."""
    try:
        state = json.loads((path / _STATE).read_bytes())
        newer = state["format"] > FORMAT
        if not newer:
            name, method, saved = (
                state["model"],
                Method(**state["method"]),
                Settings(**state["settings"]),
            )
            if not (path / _MODEL).is_dir():
                raise FileNotFoundError(path / _MODEL)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ValueError(
            f"The saved lexsub component in {path} is incomplete or damaged ({error!r}). "
            "Copy or save the pipeline again."
        ) from error
    if newer:
        raise ValueError(
            f"{path} has the newer format {state['format']}. Upgrade spacy_lexsub to load it."
        )

    settings, shim = suggester.settings, suggester.shim
    for setting, asked, allowed in (
        ("preset", settings.preset, (saved.preset, Settings.preset)),
        ("model.name", shim.cfg["name"], (name, None)),
    ):
        if asked not in allowed:
            raise ValueError(
                f"This pipeline was saved with {setting} {allowed[0]!r} and cannot load as "
                f"{asked!r}. "
                "Remove that setting, or add a new lexsub component with it."
            )
    changed = {k: v for k, v in settings.method.items() if (k, v) not in saved.method.items()}
    ranker = None
    if method.fitted and settings.ranker in (saved.ranker, None):
        ranker = Ranker.read(path / _RANKER)
    shim.default_name = name
    loaded = Suggester(shim, suggester.language, settings, method.override(changed), ranker)
    shim.from_disk(path / _MODEL)
    return loaded
