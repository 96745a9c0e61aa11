"""Builds the pipeline that a command or the augmenter names."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.pipeline import TrainablePipe

from .component import LexSub
from .encoder.model import ARCHITECTURE
from .pipeline.suggester import Suggester


def load_pipeline(
    source: str | None = None,
    settings: Mapping[str, Any] | None = None,
    language: str | None = None,
) -> Language:
    """A saved pipeline, a package or a config, or else a blank one, with lexsub added or enabled.

    `settings` are the component's, with dots for nested ones, such as "model.name".
    """
    settings = dict(settings or {})
    if source is None:
        nlp = spacy.blank(language or "en")
    else:
        path = Path(source)
        folder = (
            spacy.util.get_package_path(source)
            if not path.exists() and spacy.util.is_package(source)
            else path
        )
        files = (
            [path] if path.is_file() else [*folder.glob("config.cfg"), *folder.glob("*/config.cfg")]
        )
        if not files:
            raise FileNotFoundError(
                f"{source!r} is not a saved pipeline, an installed package or a config file. "
                "Check the path, or install it with `python -m spacy download`."
            )
        config = spacy.util.load_config(files[0])
        names = [
            name for name, block in config["components"].items() if block.get("factory") == "lexsub"
        ]
        blocks = config["components"]
        overrides = {"components": {name: _nested(settings, blocks[name]) for name in names}}
        if path.is_file():
            nlp = spacy.util.load_model_from_config(config.merge(overrides), auto_fill=True)
        else:
            nlp = spacy.load(source, config=overrides)
        if language not in (None, nlp.lang):
            raise ValueError(f"The language of {source!r} is {nlp.lang!r}. Leave --lang out.")
    own = [name for name, component in nlp.components if isinstance(component, LexSub)]
    if not own:
        nlp.add_pipe("lexsub", config=_nested(settings, {}))
    elif set(own) <= set(nlp.disabled):
        nlp.enable_pipe(own[-1])
    return nlp


def _nested(settings: Mapping[str, Any], block: Mapping[str, Any]) -> dict[str, Any]:
    """The overrides of a component's block, whose model may be a bare name, as theirs may."""
    parts = {name: value for name, value in settings.items() if name.startswith("model.")}
    model = settings.get("model", block.get("model"))
    if not parts or isinstance(model, Mapping):
        return spacy.util.dot_to_dict(dict(settings))
    others = {name: value for name, value in settings.items() if name not in (*parts, "model")}
    whole = {"model.@architectures": ARCHITECTURE, "model.name": model}
    return spacy.util.dot_to_dict(others | whole | parts)


def lexsub_of(nlp: Language) -> LexSub:
    return [component for _, component in nlp.pipeline if isinstance(component, LexSub)][-1]


def suggester_of(nlp: Language) -> Suggester:
    return lexsub_of(nlp)._suggester


def describe(nlp: Language) -> str:
    """A hash of what decides a pipeline's results, by content: no path or device is in it.

    It tells whether interrupted work may be resumed, and loads the model.
    """
    config = nlp.config.interpolate()
    parts = [nlp.lang, config["nlp"]["tokenizer"], _content(nlp.tokenizer)]
    for name, component in nlp.pipeline:
        block = dict(config["components"][name])
        if component is lexsub_of(nlp):
            model = block.pop("model", None)
            block["dtype"] = model.get("dtype") if isinstance(model, dict) else None
            block["ranker"] = None
            # Without those that are unset, so that a release can add a setting.
            block = {setting: value for setting, value in block.items() if value is not None}
            parts += [block, suggester_of(nlp).digest()]
        else:
            parts += [block, _content(component)]
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()


def _content(part: Any) -> Any:
    if not hasattr(part, "to_bytes"):
        return None
    data = part.to_bytes(exclude=["vocab"])
    if isinstance(part, TrainablePipe):
        return hashlib.sha256(data).hexdigest()
    # Rules are often saved from sets, whose order changes from process to process.
    return np.bincount(np.frombuffer(data, np.uint8)).tolist()
