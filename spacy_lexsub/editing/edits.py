"""The changes to a text that one replacement makes, its repairs included."""

from collections.abc import Iterable

from spacy.tokens import Span, Token

from ..lexicon import lexicon_for
from ..lexicon.base import Lexicon
from ..lexicon.case import case_of, recase
from ..text.articles import article_before
from ..text.marks import HIDDEN
from ..text.markup import page_of, prose_range, prose_text
from ..text.words import as_span, case_in_place, opens_sentence
from ..types import Edit, Substitute

_AROUND = 300  # characters in which a quotation may open and close


def edits_for(target: Token | Span, substitute: str | Substitute) -> list[Edit]:
    """What `replace` would change for this one substitute, in the order of the text."""
    span = as_span(target)
    edit = main_edit(span, substitute)
    if edit.new == edit.old:
        return []
    return sorted([edit, *repairs(span, edit)], key=lambda each: each.start_char)


def main_edit(span: Span, substitute: str | Substitute) -> Edit:
    """The span's prose, and the substitute with the capitals of its place."""
    if not isinstance(substitute, str | Substitute):
        raise TypeError(f"The new text for {span.text!r} must be a str or a Substitute.")
    if not len(span):
        raise ValueError("The target is empty. Give a token, or a span of one token or more.")
    new = substitute if isinstance(substitute, str) else substitute.text
    if not new or new != " ".join(new.split()):
        raise ValueError(
            f"The new text for {span.text!r} is {new!r}. "
            "Give words with single spaces between them."
        )
    lexicon, old = lexicon_for(span.doc.lang_), prose_text(span)
    case = case_in_place(span, old, lexicon)
    if case == "title" and lexicon.is_always_capital(old) and not opens_sentence(span[0]):
        case = "lower"
    # A word with capitals of its own, such as "iPhone", keeps them.
    if new != old and (case == "headline" or new.split()[0].islower()):
        new = recase(new, case)
    return Edit(*prose_range(span), old, new)


def repairs(span: Span, edit: Edit) -> list[Edit]:
    """The changes to the article before the span, and to the possessive ending after it."""
    lexicon = lexicon_for(span.doc.lang_)
    found = [_article(span, edit, lexicon), _possessive(span, edit, lexicon)]
    return [each for each in found if each is not None and each.new != each.old]


def _article(span: Span, edit: Edit, lexicon: Lexicon) -> Edit | None:
    if (article := article_before(span, lexicon)) is None:
        return None
    new = article_for(article, span, edit.new, lexicon)
    return Edit(*prose_range(article), prose_text(article), new)


def article_for(article: Token, target: Span, text: str, lexicon: Lexicon) -> str:
    """The article as it is written once `text` has replaced the target."""
    old = prose_text(article)
    shouted = old.isupper() and (
        len(old) > 1 or case_of(prose_text(target)) == "upper" == case_of(text)
    )
    return recase(lexicon.article(text) or old.lower(), "upper" if shouted else case_of(old))


def _possessive(span: Span, edit: Edit, lexicon: Lexicon) -> Edit | None:
    doc = span.doc
    # A tagger knows the "'s" that is short for "is".
    if span.end < len(doc) and doc[span.end].pos_ in ("AUX", "VERB"):
        return None
    prose = page_of(doc).prose
    following = prose[edit.end_char : edit.end_char + _AROUND]
    after = following.lstrip(HIDDEN)
    before = prose[max(edit.start_char - _AROUND, 0) : edit.end_char].rpartition("\n\n")[2]
    found = lexicon.possessive(edit.old, edit.new, after, before.replace(HIDDEN, ""))
    if found is None:
        return None
    start = edit.end_char + len(following) - len(after)
    return Edit(start, start + len(found[0]), *found)


def moved(offset: int, edits: Iterable[Edit]) -> int:
    """Where a place in the old text, outside the edits or at an edge of one, is in the new."""
    return offset + sum(len(e.new) - len(e.old) for e in edits if e.end_char <= offset)
