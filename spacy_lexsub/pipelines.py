"""Builds the pipeline that a command or the augmenter names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from .component import LexSub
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
        overrides = spacy.util.dot_to_dict(
            {f"components.{n}.{k}": v for n in names for k, v in settings.items()}
        )
        if path.is_file():
            nlp = spacy.util.load_model_from_config(config.merge(overrides), auto_fill=True)
        else:
            nlp = spacy.load(source, config=overrides)
        if language not in (None, nlp.lang):
            raise ValueError(f"The language of {source!r} is {nlp.lang!r}. Leave --lang out.")
    own = [name for name, component in nlp.components if isinstance(component, LexSub)]
    if not own:
        nlp.add_pipe("lexsub", config=spacy.util.dot_to_dict(settings))
    elif set(own) <= set(nlp.disabled):
        nlp.enable_pipe(own[-1])
    return nlp


def lexsub_of(nlp: Language) -> LexSub:
    return [component for _, component in nlp.pipeline if isinstance(component, LexSub)][-1]


def suggester_of(nlp: Language) -> Suggester:
    return lexsub_of(nlp)._suggester


def describe(nlp: Language) -> dict[str, Any]:
    """What decides a pipeline's results, to tell whether interrupted work may be resumed."""
    suggester = suggester_of(nlp)
    ranker = suggester.ranker.to_json() if suggester.method.fitted else ""
    return {
        "config": nlp.config.to_str(),
        "model": suggester.shim.name,
        "method": repr(suggester.method),
        "ranker": ranker,
    }
