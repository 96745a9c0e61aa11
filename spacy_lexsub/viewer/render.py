"""render(): a Doc as HTML in which a reader can try the substitutes."""

import hashlib
import html
import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, Span

from ..editing.edits import edits_for
from ..pipeline.extensions import stored_targets, user_data
from ..text.markup import prose_range, prose_text
from ..types import NO_CHANCES_KEY, UNSURE_BELOW, Edit, Substitute
from .assets import style_and_script
from .units import Utf16

_Targets = list[tuple[Span, list[Substitute]]]

_TOOLS = (
    '<div class="lexsub-tools">'
    '<button type="button" class="lexsub-button lexsub-copy">Copy text</button>'
    '<button type="button" class="lexsub-button lexsub-undo">Undo</button>'
    '<button type="button" class="lexsub-button lexsub-reset">Reset</button>'
    '<span class="lexsub-status" role="status"></span></div>'
)


class Html(str):
    """A str that Jupyter shows as HTML."""

    def _repr_html_(self) -> str:
        return str(self)


def render(doc: Doc, *, page: bool = False) -> str:
    """The Doc with its stored substitutes, as a self-contained fragment or a whole page."""
    if not isinstance(doc, Doc):
        raise TypeError(f"render takes a Doc, such as nlp(text), not {type(doc).__name__}.")
    targets = _shown_targets(doc)
    chances = not user_data(doc).get(NO_CHANCES_KEY) and all(
        0 <= each.score <= 1 for _, found in targets for each in found
    )
    data = _data(doc.text, targets, chances)
    key = hashlib.sha256(data.encode()).hexdigest()[:16]
    style, script = style_and_script(Path(__file__).with_name("viewer"))
    # `data-ready` keeps off the script of an older view in the same notebook.
    fragment = (
        f'<div class="lexsub lexsub-view" lang="en" data-ready data-key="{key}" '
        f"data-doc='{data}'><style>{style}</style>"
        f'<div class="lexsub-hint">{_hint(targets, chances)}</div>'
        f'<div class="lexsub-text" lang="{_escape(doc.lang_)}" dir="auto">'
        f"{_marked_text(doc.text, targets)}</div>{_TOOLS}</div><script>{script}</script>"
    )
    if not page:
        return Html(fragment)
    return Html(
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="color-scheme" content="light dark">'
        f'<title>Substitutes</title></head><body class="lexsub-page">{fragment}</body></html>\n'
    )


def _shown_targets(doc: Doc) -> _Targets:
    """In the order of the text. Of targets that overlap, the longest is shown."""
    shown: _Targets = []
    taken: set[int] = set()
    for span, found in sorted(
        stored_targets(doc), key=lambda each: (-len(each[0]), -each[0].start)
    ):
        if found and taken.isdisjoint(range(span.start, span.end)):
            taken.update(range(span.start, span.end))
            shown.append((span, found))
    return sorted(shown, key=lambda each: each[0].start)


def _data(text: str, targets: _Targets, chances: bool) -> str:
    """JSON for the script, with its offsets, fit for an attribute in single quotes."""
    units = Utf16(text)

    def option(span: Span, substitute: Substitute) -> dict[str, Any]:
        edits = [asdict(units.edit(edit)) for edit in _edits(span, substitute)]
        score = substitute.score if math.isfinite(substitute.score) else 0
        return {"text": substitute.text, "score": score, "edits": edits}

    entries = [
        dict(zip(("start", "end"), map(units.offset, prose_range(span))))
        | {"substitutes": [option(span, each) for each in found]}
        for span, found in targets
    ]
    data = {"text": text, "targets": entries, "unsure_below": UNSURE_BELOW if chances else None}
    return html.escape(json.dumps(data, separators=(",", ":")), quote=False).replace("'", "&#39;")


def _edits(span: Span, substitute: Substitute) -> list[Edit]:
    try:
        return edits_for(span, substitute)
    except ValueError:  # a user may store what `replace` refuses, such as "" to drop a word
        return [Edit(*prose_range(span), prose_text(span), substitute.text)]


def _hint(targets: _Targets, chances: bool) -> str:
    if not targets:
        return "This text has no substitutes to try."
    hint = 'Click a <span class="lexsub-sample">marked</span> word to try another.'
    if chances and any(all(each.score < UNSURE_BELOW for each in found) for _, found in targets):
        hint += ' A <span class="lexsub-sample lexsub-weak">dotted</span> one has only unsure ones.'
    return f'{hint} <span class="lexsub-keys">Or use the arrow keys and Enter.</span>'


def _marked_text(text: str, targets: _Targets) -> str:
    """What shows where scripts do not run."""
    parts, done = [], 0
    for span, _ in targets:
        start, end = prose_range(span)
        word = f'<span class="lexsub-target">{_escape(text[start:end])}</span>'
        parts += [_escape(text[done:start]), word]
        done = end
    return "".join(parts) + _escape(text[done:])


def _escape(text: str) -> str:
    # An HTML parser would turn a bare carriage return into a line feed.
    return html.escape(text).replace("\r", "&#13;")
