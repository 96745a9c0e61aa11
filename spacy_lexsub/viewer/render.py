"""render(): a Doc as HTML in which a reader can try the substitutes."""

import html
import json
from pathlib import Path

from spacy.tokens import Doc, Span

from ..editing.replace import article_for
from ..lexicon import lexicon_for
from ..pipeline.extensions import stored_targets
from ..text.articles import article_before
from ..types import Substitute

_VIEWER = Path(__file__).parent


class Html(str):
    """A str that Jupyter shows as HTML."""

    def _repr_html_(self) -> str:
        return str(self)


def render(doc: Doc, *, page: bool = False) -> str:
    """The Doc with its stored substitutes, as a self-contained fragment or a whole page."""
    if not isinstance(doc, Doc):
        raise TypeError(f"render takes a Doc, such as nlp(text), not {type(doc).__name__}.")
    style, script = ((_VIEWER / name).read_text("utf-8") for name in ("viewer.css", "viewer.js"))
    fragment = (
        f'<div class="lexsub" lang="{_escape(doc.lang_)}"><style>{style}</style>'
        f'<div class="lexsub-text" dir="auto">{_marked_text(doc)}</div>'
        '<div class="lexsub-tools"><button type="button" class="lexsub-copy">Copy text</button>'
        '<span class="lexsub-status" role="status"></span></div>'
        f"</div><script>{script}</script>"
    )
    if not page:
        return Html(fragment)
    return Html(
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Substitutes</title></head><body>{fragment}</body></html>\n"
    )


def _escape(text: str) -> str:
    # An HTML parser would turn a bare carriage return into a line feed.
    return html.escape(text).replace("\r", "&#13;")


def _marked_text(doc: Doc) -> str:
    lexicon = lexicon_for(doc.lang_)
    marks: dict[int, tuple[int, str]] = {}
    taken: set[int] = set()
    # Of targets that overlap, the longest is shown.
    for span, found in sorted(
        stored_targets(doc), key=lambda pair: (-len(pair[0]), -pair[0].start)
    ):
        if not found or not taken.isdisjoint(range(span.start, span.end)):
            continue
        taken.update(range(span.start, span.end))
        article = article_before(span, lexicon)
        articles: list[str | None] = [None] * (len(found) + 1)
        if article is not None and article.i not in taken:
            taken.add(article.i)
            articles = [article.text, *(article_for(article, span, s.text, lexicon) for s in found)]
            marks[article.idx] = (
                len(article),
                f'<span data-article="{span.start}">{_escape(article.text)}</span>',
            )
        marks[span.start_char] = (len(span.text), _target(span, found, articles))
    text, parts, done = doc.text, [], 0
    for start, (length, mark) in sorted(marks.items()):
        parts += [_escape(text[done:start]), mark]
        done = start + length
    return "".join(parts) + _escape(text[done:])


def _target(span: Span, found: list[Substitute], articles: list[str | None]) -> str:
    # The paper's log-probabilities are no shares, so their bars only compare one with another.
    scores = [each.score for each in found]
    low, high = (0, 1) if min(scores) >= 0 and max(scores) <= 1 else (min(scores) - 1, max(scores))
    options: list[dict] = [{"text": span.text}]
    options += [
        {"text": s.text, "score": s.score, "bar": (s.score - low) / (high - low)} for s in found
    ]
    data = json.dumps([option | {"article": article} for option, article in zip(options, articles)])
    return (
        '<span class="lexsub-target" role="button" tabindex="0" aria-haspopup="menu" '
        f'aria-expanded="false" data-id="{span.start}" '
        f'data-options="{_escape(data)}">{_escape(span.text)}</span>'
    )
