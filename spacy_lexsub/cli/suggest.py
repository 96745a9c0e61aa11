import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from ..types import UNSURE_BELOW, Substitute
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
    from ..corpus.decoding import decode
    from ..pipeline.extensions import note_chances, set_substitutes, stored_targets, targets_as_json
    from ..pipelines import lexsub_of, suggester_of
    from ..viewer.render import render

    text = decode(sys.stdin.buffer.read()) if text == "-" else text
    nlp = options.load()
    lexsub = lexsub_of(nlp)
    doc = nlp(text, disable=[] if word is None else [lexsub.name])
    for span in [] if word is None else _occurrences(doc, word):
        set_substitutes(span, lexsub.suggest(span))
    targets, fitted = list(stored_targets(doc)), suggester_of(nlp).method.fitted
    note_chances(doc, fitted)
    if html:
        html.parent.mkdir(parents=True, exist_ok=True)
        html.write_text(render(doc, page=True), "utf-8")
    if as_json:
        _print(json.dumps({"text": text, "targets": targets_as_json(targets)}, ensure_ascii=False))
    elif not targets:
        _print("The text has no words to substitute.")
    else:
        _print_table(targets, fitted=fitted)


def _print_table(targets: "list[tuple[Span, list[Substitute]]]", *, fitted: bool) -> None:
    from ..text.markup import prose_text

    def mark(substitute: Substitute) -> str:
        # Only a fitted score is a chance.
        return "?" if fitted and substitute.score < UNSURE_BELOW else ""

    names = [" ".join(prose_text(span).split()) for span, _ in targets]
    width = max(map(len, names))
    for name, (_, found) in zip(names, targets):
        row = ", ".join(f"{each.text} {each.score:.2f}{mark(each)}" for each in found)
        _print(f"{name:<{width}}  {row or '(none)'}")
    if any(mark(each) for _, found in targets for each in found):
        # On standard error, so that a pipe still gets one line a target.
        typer.echo(f"? = unsure (under {UNSURE_BELOW}): check it before you use it", err=True)


def _print(line: str) -> None:
    """In UTF-8, as the locale's encoding may lack the text's letters."""
    typer.echo(line.encode())


def _occurrences(doc: "Doc", word: str) -> "list[Span]":
    from ..text.markup import prose_range

    spans = []
    for match in re.finditer(re.escape(word.strip()), doc.text, re.IGNORECASE):
        # spaCy may have glued the word to markup.
        span = doc.char_span(*match.span(), alignment_mode="expand")
        if span and match.span() in (prose_range(span), (span.start_char, span.end_char)):
            spans.append(span)
    if not spans:
        raise ValueError(f"{word!r} is not a word of the text. Give it as it is written there.")
    return spans
