"""Takes each lemma's forms from lemminflect, keeping those that SCOWL knows to be words."""

import lemminflect

from spacy_lexsub.lexicon.en.tables import BASE_TAG, POS_OF_TAG, TAGS, UNLISTED

# SCOWL's larger lists hold every form that a word game allows.
_RAREST_FORM = 70


def parts_of_speech(word: str) -> set[str]:
    """The classes in which lemminflect knows the word as a lemma."""
    lemmas = lemminflect.getAllLemmas(word)
    return {pos for pos in BASE_TAG if word in lemmas.get(pos, ())}


def forms_of(lemma: str, pos: str, levels: dict[str, int]) -> list[tuple[str, str]]:
    """(form, tag) pairs, the usual form of each tag first."""
    forms = [(lemma, BASE_TAG[pos])]
    if not lemma.isalpha():
        return forms  # a phrase is inflected through its head
    listed = lemminflect.getAllInflections(lemma, pos)
    for tag in TAGS:
        if POS_OF_TAG[tag] != pos or tag == BASE_TAG[pos]:
            continue
        found = listed.get(tag) or (listed.get("VBD", ()) if tag == "VBN" else ())
        if not listed and pos in ("NOUN", "VERB") and lemma in levels:
            found = lemminflect.getAllInflectionsOOV(lemma, pos).get(tag, ())
        rarest = _RAREST_FORM if pos in ("NOUN", "VERB") else 50
        attested = [form for form in found if levels.get(form, UNLISTED) <= rarest]
        if tag == "NNS":
            # A noun that can be a mass noun is listed as its own plural too.
            others = [form for form in attested if form != lemma]
            if found == (lemma,):
                others = [lemma + "s" if levels.get(lemma + "s", UNLISTED) <= 35 else lemma]
            attested = [form for form in others if form in levels]
            attested.sort(key=levels.__getitem__)
        forms += [(form, tag) for form in attested]
    return forms
