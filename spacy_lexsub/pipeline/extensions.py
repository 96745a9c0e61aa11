"""Token._.substitutes, Span._.substitutes and Doc._.lexsub_edits.

Values are stored as plain tuples under spaCy's own keys, which survive DocBin, JSON and worker
processes. This layout is format 1; a later format may only append fields to the tuples.
"""

from collections.abc import Iterable, Iterator
from dataclasses import astuple
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..text.markup import prose_range, prose_text
from ..types import NO_CHANCES_KEY, Edit, Substitute

_SUBSTITUTES = ("._.", "substitutes")
_EDITS = ("._.", "lexsub_edits", None, None)


class _JsonEdit(Edit, dict):
    """An Edit that is also a JSON object, since Doc.to_json writes what the getter returns."""

    def __init__(self, start_char: int, end_char: int, old: str, new: str) -> None:
        Edit.__init__(self, start_char, end_char, old, new)
        dict.update(self, vars(self))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Edit):
            return vars(self) == vars(other)
        return dict.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return Edit.__hash__(self)

    def __repr__(self) -> str:
        return repr(Edit(**vars(self)))

    def __reduce__(self) -> tuple:
        return Edit, astuple(self)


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
    data = user_data(target.doc)
    data[_key(target)] = stored
    # A token and the span of just that token are one target, whichever was set last.
    if isinstance(target, Token):
        if (key := (*_SUBSTITUTES, target.idx, target.idx + len(target))) in data:
            data[key] = stored
    elif len(target) == 1:
        data[_key(target[0])] = stored


def get_edits(doc: Doc) -> list[Edit]:
    return [_JsonEdit(*fields[:4]) for fields in user_data(doc).get(_EDITS, ())]


def set_edits(doc: Doc, edits: Iterable[Any]) -> None:
    user_data(doc)[_EDITS] = tuple(map(_edit_fields, edits))


def _edit_fields(edit: Any) -> tuple:
    if isinstance(edit, Edit):
        return edit.start_char, edit.end_char, edit.old, edit.new
    if isinstance(edit, dict):  # from Doc.from_json
        return edit["start_char"], edit["end_char"], edit["old"], edit["new"]
    return tuple(edit)


def note_chances(doc: Doc, are_chances: bool) -> None:
    """Tell the viewer if the stored scores are not chances."""
    if are_chances:
        user_data(doc).pop(NO_CHANCES_KEY, None)
    else:
        user_data(doc)[NO_CHANCES_KEY] = True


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
            "start": prose_range(span)[0],
            "end": prose_range(span)[1],
            "text": prose_text(span),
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
