"""English's closed classes and regular rules."""

import re
import unicodedata


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _words(
    "not n't no never none nobody nothing nowhere neither nor without cannot hardly scarcely barely"
)
HAVE = _words("have has had having 've 'd")
BE = _words("be am is are was were been being 'm 're 's")
MODALS = _words("can could may might must shall should will would ought 'll ca wo sha ai")
# Plurals that dictionaries list as lemmas, and that are singular only before another noun.
UNMARKED_PLURALS = _words("people police cattle clergy personnel vermin livestock")
OBJECT_PRONOUNS = _words("me you him it us them")
SUBJECT_PRONOUNS = _words("i you he she it we they who")
PARTICLES = _words("up down out off away back apart aside")
PREPOSITIONS = _words(
    """about above across after against along amid among amongst around as at before behind below
    beneath beside besides between beyond by despite during except for from in inside into like near
    of on onto outside over per since than through throughout till to toward towards under
    underneath unlike until upon versus via with within"""
)
CONJUNCTIONS = _words(
    "and or but so if unless because although though while whilst whereas whether"
)
ADVERBIALS = PARTICLES | PREPOSITIONS | CONJUNCTIONS
FUNCTION_WORDS = (
    NEGATIONS
    | HAVE
    | BE
    | MODALS
    | OBJECT_PRONOUNS
    | SUBJECT_PRONOUNS
    | ADVERBIALS
    | _words(
        """a an the this that these those each every either both all any some another such other
        my your his her its our their mine yours hers ours theirs myself yourself himself herself
        itself ourselves yourselves themselves oneself someone somebody something anyone anybody
        anything everyone everybody everything whom whose which what whatever whichever whoever
        when whenever where wherever why how here there do does did more most less least else etc"""
    )
)
# Function words that have synonyms where they are adverbs, which only a tagger can tell.
ADVERBS = _words(
    """about around over under above below beneath underneath inside outside before since besides
    though so hardly scarcely barely"""
)
POSSESSIVES = _words("my your his her its our their whose")
DETERMINERS = POSSESSIVES | _words("a an the this these those each every some any another no")
PERSONAL_PRONOUNS = _words(
    """i you he she we who whom me him her us myself yourself himself herself ourselves someone
    somebody anyone anybody everyone everybody nobody"""
)
LIGHT_ADVERBS = _words(
    "not n't never very so too quite rather also still just even more most less all both already"
)
LINKING_VERBS = BE | _words(
    """become becomes became becoming seem seems seemed look looks looked feel feels felt appear
    appears appeared remain remains remained stay stays stayed get gets got getting go goes went
    gone going turn turns turned grow grows grew grown sound sounds sounded born left"""
)

_VOWEL_SOUND = re.compile(r"heir|honest|hono|hour|homage\b|hors\b|nth\b|ytt|x(?![aeiouy])")
_CONSONANT_SOUND = re.compile(
    r"e[uw]|once\b|one(?!r)|oui|u[bcfgklmrstvz][aeiou]|ukr|unani|unary"
    # "Uni" is "one" in these, and "un" before an "i" in "unirrigated" and "unimportant".
    r"|uni(\b|[abcefjkopqtuvx]|l(?!l)|s(?!su|ol)|d(?![eil])|dim|dir|mod|ramous|nuc)"
)
_LETTERS_SAID_WITH_A_VOWEL = "AEFHILMNORSX"


def indefinite_article(text: str) -> str:
    """ "a" or "an", by how the text begins when it is said."""
    found = re.search(
        r"[^\W_]+", unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode()
    )
    if found is None:
        return "a"
    word = found.group()
    if digits := re.match(r"\d+", word):
        number = digits.group()
        teens = number[:2] in ("11", "18") and (len(number) % 3 == 2 or len(number) == 4)
        return "an" if number[0] == "8" or teens else "a"
    if len(word) == 1:
        return "an" if word.upper() in _LETTERS_SAID_WITH_A_VOWEL else "a"
    word = word.lower()
    vowel = word[0] in "aeiou" and not _CONSONANT_SOUND.match(word)
    return "an" if vowel or _VOWEL_SOUND.match(word) else "a"


def regular_form(word: str, tag: str) -> str:
    """A noun's or verb's form by the regular rules, for words that the tables lack."""
    ends_in_y = re.search("[^aeiou]y$", word)
    if tag in ("NNS", "VBZ"):
        suffix = "es" if re.search("([sxz]|[cs]h)$", word) else "s"
        return word[:-1] + "ies" if ends_in_y else word + suffix
    if tag == "VBG":
        return re.sub("(?<=[^eoy])e$", "", word) + "ing"
    return word[:-1] + "ied" if ends_in_y else word.removesuffix("e") + "ed"


def regular_reading(word: str, pos: str) -> tuple[str, str] | None:
    """The lemma and tag of an unknown noun or verb that looks inflected."""
    if pos in ("NOUN", "VERB") and re.search("..[^siu]s$", word):
        stem = re.sub("(?<=[sxzh])es$|s$", "", re.sub("ies$", "y", word))
        return stem, "NNS" if pos == "NOUN" else "VBZ"
    if pos == "VERB" and (found := re.fullmatch("(.{3,})(ed|ing)", word)):
        return found[1], "VBD" if found[2] == "ed" else "VBG"
    return None


def syllables(word: str) -> int:
    """Roughly, from the spelling."""
    return len(re.findall("[aeiouy]+", re.sub("(?<=[^aeiouyl])e$|(?<=[aeiou]l)e$", "", word)))
