"""All that is English, with its data. Each part answers some of a Lexicon's questions."""

from .ease import Easiness
from .examples import Exemplified
from .expressions import Expressions
from .frames import Frames
from .meanings import Meanings
from .people import People
from .swaps import Swaps


class English(Expressions, Frames, Meanings, Swaps, Exemplified, People, Easiness):
    spellings = ("american", "british")
    models = frozenset(
        """bert-base-cased bert-base-uncased bert-large-cased bert-large-uncased roberta-base
        roberta-large ModernBERT-base ModernBERT-large distilbert-base-cased
        distilbert-base-uncased distilroberta-base""".split()
    )
    entailment_model = "cross-encoder/nli-MiniLM2-L6-H768"
