"""Token._.substitutes, Span._.substitutes and Doc._.lexsub_edits.

Values are stored as plain tuples under spaCy's own keys, which survive DocBin, JSON and worker
processes. This layout is format 1; a later format may only append fields to the tuples.
"""

from collections.abc import Iterable, Iterator
from dataclasses import astuple
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..types import Edit, Substitute

_SUBSTITUTES = ("._.", "substitutes")
_EDITS = ("._.", "lexsub_edits", None, None)


def user_data(doc: Doc) -> dict[Any, Any]:
    return doc.user_data  # whose keys spaCy's stubs wrongly limit to str


def _key(target: Token | Span) -> tuple:
    if isinstance(target, Token):
        return (*_SUBSTITUTES, target.idx, None)
    return (*_SUBSTITUTES, target.start_char, target.end_char)


def get_substitutes(target: Token | Span) -> list[Substitute]:
    stored = user_data(target.doc).get(_key(target))
    if stored is None and isinstance(target, Span) and len(target) == 1:
        return get_substitutes(target[0])
    return [Substitute(*fields[:3]) for fields in stored or ()]


def set_substitutes(target: Token | Span, substitutes: Iterable[Any]) -> None:
    # Doc.from_json hands back the stored tuples.
    rows = ((s.text, s.score, s.lemma) if isinstance(s, Substitute) else s for s in substitutes)
    stored = tuple((str(text), float(score), str(lemma)) for text, score, lemma, *_ in rows)
    user_data(target.doc)[_key(target)] = stored
    if isinstance(target, Span) and len(target) == 1:
        user_data(target.doc)[_key(target[0])] = stored


def get_edits(doc: Doc) -> list[Edit]:
    return [Edit(*fields[:4]) for fields in user_data(doc).get(_EDITS, ())]


def set_edits(doc: Doc, edits: Iterable[Any]) -> None:
    user_data(doc)[_EDITS] = tuple(astuple(e) if isinstance(e, Edit) else tuple(e) for e in edits)


def holds_substitutes(key: object) -> bool:
    """Whether a key of Doc.user_data is one of ours."""
    return isinstance(key, tuple) and key[:2] == _SUBSTITUTES


def stored_targets(doc: Doc) -> Iterator[tuple[Span, list[Substitute]]]:
    """Every target that has a stored list, in the order of the text."""
    found = {}
    for key in filter(holds_substitutes, user_data(doc)):
        # Character offsets go stale under a retokenizer, and then match no span.
        start, end = key[2:4]
        span = doc.char_span(start, end or start + 1, alignment_mode="strict" if end else "expand")
        if span is not None and span.start_char == start:
            found[span.start, span.end] = span
    return ((found[place], get_substitutes(found[place])) for place in sorted(found))


def targets_as_json(targets: Iterable[tuple[Span, list[Substitute]]]) -> list[dict[str, Any]]:
    return [
        {
            "start": span.start_char,
            "end": span.end_char,
            "text": span.text,
            "substitutes": [{"text": s.text, "score": s.score, "lemma": s.lemma} for s in found],
        }
        for span, found in targets
    ]


def install_extensions() -> None:
    # Another package's extension of the same name is left alone: this runs for every spaCy user.
    for kind in (Token, Span):
        if not kind.has_extension("substitutes"):
            kind.set_extension("substitutes", getter=get_substitutes, setter=set_substitutes)
    if not Doc.has_extension("lexsub_edits"):
        Doc.set_extension("lexsub_edits", getter=get_edits, setter=set_edits)
