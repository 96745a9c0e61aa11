"""Remembers what depends on a Doc's text alone, for as long as the Doc lives."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

Function = TypeVar("Function", bound=Callable[..., Any])


def per_doc(function: Function) -> Function:
    """Run `function(doc, *arguments)` once. Its result must not hold the Doc, a Span or a Token."""
    results: WeakKeyDictionary[Doc, dict[tuple, Any]] = WeakKeyDictionary()

    @wraps(function)
    def remembered(doc: Doc, *arguments: Any) -> Any:
        # A retokenizer changes the length, and so does from_bytes.
        key = (len(doc), *arguments)
        known = results.get(doc)
        if known is None:
            known = results[doc] = {}
        if key not in known:
            known[key] = function(doc, *arguments)
        return known[key]

    return cast(Function, remembered)
