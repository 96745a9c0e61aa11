import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from .options import PipelineOptions

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span


def suggest(
    text: Annotated[str, Argument(help="The text, or - to read standard input")],
    options: PipelineOptions,
    word: Annotated[str | None, Option(help="Ask about this word or phrase only")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of a table")] = False,
    html: Annotated[
        Path | None, Option(dir_okay=False, help="Also write an interactive page")
    ] = None,
) -> None:
    """Print the substitutes of a text's words."""
    from ..pipeline.extensions import set_substitutes, stored_targets, targets_as_json
    from ..pipelines import lexsub_of
    from ..viewer.render import render

    text = sys.stdin.read() if text == "-" else text
    nlp = options.load()
    lexsub = lexsub_of(nlp)
    doc = nlp(text, disable=[] if word is None else [lexsub.name])
    for span in [] if word is None else _occurrences(doc, word):
        set_substitutes(span, lexsub.suggest(span))
    targets = list(stored_targets(doc))
    if html:
        html.parent.mkdir(parents=True, exist_ok=True)
        html.write_text(render(doc, page=True), "utf-8")
    if as_json:
        typer.echo(
            json.dumps({"text": text, "targets": targets_as_json(targets)}, ensure_ascii=False)
        )
    elif not targets:
        typer.echo("The text has no words to substitute.")
    else:
        names = [" ".join(span.text.split()) for span, _ in targets]
        for name, (_, found) in zip(names, targets):
            row = ", ".join(f"{each.text} {each.score:.2f}" for each in found)
            typer.echo(f"{name:<{max(map(len, names))}}  {row or '(none)'}")


def _occurrences(doc: "Doc", word: str) -> "list[Span]":
    matches = re.finditer(re.escape(word.strip()), doc.text, re.IGNORECASE)
    spans = [span for match in matches if (span := doc.char_span(*match.span()))]
    if not spans:
        raise ValueError(f"{word!r} is not a word of the text. Give it as it is written there.")
    return spans
