"""The folder of a saved component: lexsub.json, ranker.json and the models' own files."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

from spacy.util import load_config

from ..encoder.model import ARCHITECTURE
from ..method.scorers.ranker import Ranker
from .config import Settings
from .methods import Method
from .suggester import Suggester

# Format 2 may have a verifier.
FORMAT = 2
_STATE, _RANKER, _MODEL, _VERIFIER = "lexsub.json", "ranker.json", "model", "verifier"
# A save is gathered here, so this folder also shows that one has not finished.
_UNFINISHED = ".unfinished"


def save(suggester: Suggester, path: Path) -> None:
    fresh = path / _UNFINISHED
    if path.exists() and any(path.iterdir()) and not ((path / _STATE).exists() or fresh.exists()):
        raise FileExistsError(f"{path} holds other files. Save lexsub in a folder of its own.")
    # spaCy has already replaced the pipeline's config, so the old files must not load from here on.
    fresh.mkdir(parents=True, exist_ok=True)
    with suggester.alone():
        _clear(fresh)
        _write(suggester, fresh)
    # The weights in use may be mapped from the old files, which is why these are not overwritten.
    _clear(path)
    for entry in list(fresh.iterdir()):
        entry.replace(path / entry.name)
    _spell_out_model(path.parent / "config.cfg", path.name)
    fresh.rmdir()


def _clear(folder: Path) -> None:
    for name in (_STATE, _RANKER):
        (folder / name).unlink(missing_ok=True)
    for name in (_MODEL, _VERIFIER):
        if (folder / name).exists():
            shutil.rmtree(folder / name)


def _write(suggester: Suggester, folder: Path) -> None:
    settings, shim = suggester.settings, suggester.shim
    shim.to_disk(folder / _MODEL)
    if suggester.ranker:
        suggester.ranker.write(folder / _RANKER)
    if suggester.verifies:
        shim.verifier(suggester.lexicon.entailment_model or "").save(folder / _VERIFIER)
    state = {
        "format": FORMAT,
        "model": shim.name,
        "method": asdict(suggester.method),
        "verifies": suggester.verifies,
        # What the config said, so that loading can tell an override from a repeat.
        "settings": {
            "preset": settings.preset,
            "method": dict(settings.method),
            "ranker": settings.ranker,
        },
    }
    (folder / _STATE).write_text(json.dumps(state, indent=2) + "\n", "utf-8")


def _spell_out_model(path: Path, component: str) -> None:
    """spacy.load can override model.device only where the saved config has `model` as a block."""
    if path.is_file() and (path.parent / "meta.json").is_file():
        config = load_config(path)
        block = config.get("components", {}).get(component, {})
        if block.get("factory") == "lexsub" and isinstance(block.get("model"), str):
            block["model"] = {"@architectures": ARCHITECTURE, "name": block["model"]}
            config.to_disk(path, interpolate=False)


def load(suggester: Suggester, path: Path, *, any_preset: bool) -> Suggester:
    """A suggester with the saved models, method and ranker, and the config's other settings."""
    if (path / _UNFINISHED).exists():
        raise ValueError(f"The last save to {path} did not finish. Save the pipeline again.")
    try:
        state = json.loads((path / _STATE).read_bytes())
        newer = state["format"] > FORMAT
        if not newer:
            name, verifies = state["model"], state["format"] > 1 and state["verifies"]
            method, saved = Method(**state["method"]), Settings.of(state["settings"])
            for folder in (_MODEL, _VERIFIER) if verifies else (_MODEL,):
                if not (path / folder).is_dir():
                    raise FileNotFoundError(path / folder)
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
    for setting, asked, had in (
        ("preset", None if any_preset else settings.preset, saved.preset),
        ("model.name", shim.cfg["name"], name),
    ):
        if asked not in (had, None):
            raise ValueError(
                f"This pipeline was saved with {setting} {had!r} and cannot load as {asked!r}. "
                "Remove that setting, or add a new lexsub component with it."
            )
    changed = {k: v for k, v in settings.method.items() if (k, v) not in saved.method.items()}
    ranker = None
    if method.fitted and settings.ranker in (saved.ranker, None):
        ranker = Ranker.read(path / _RANKER)
    shim.default_name = name
    loaded = Suggester(
        shim, suggester.language, settings, method.override(changed), ranker, verifies
    )
    shim.from_disk(path / _MODEL)
    if verifies and loaded.verifies:
        shim.verifier(str(path / _VERIFIER))
    return loaded
