"""Capitalisation, in any language."""


def case_of(text: str) -> str:
    """ "upper", "title" or "lower"."""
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
    return text[:1].title() + text[1:] if case == "title" else text
