"""Capitalisation, in any language."""

import re

_LONGEST_MINOR_WORD = 3


def case_of(text: str) -> str:
    """ "upper", "title" or "lower". Only the words around it can show that it is "headline"."""
    if text.islower():
        return "lower"
    letters = [char for char in text if char.isalpha()]
    if len(letters) > 1 and text.isupper():
        return "upper"
    return "title" if letters and letters[0].isupper() else "lower"


def recase(text: str, case: str) -> str:
    """Add the capitals that a case asks for; those that the text has stay."""
    if case == "upper":
        return text.upper()
    if case == "headline":
        parts = re.split("([ -])", text)
        return "".join(
            # Short inner words stay as they are ("Point of View"), and so does "iPhone".
            part
            if 0 < i < len(parts) - 1 and len(part) <= _LONGEST_MINOR_WORD or not part.islower()
            else recase(part, "title")
            for i, part in enumerate(parts)
        )
    return text[:1].title() + text[1:] if case == "title" else text
