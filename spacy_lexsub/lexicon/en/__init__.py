"""All that is English, with its data. Each part answers some of a Lexicon's questions."""

from .expressions import Expressions
from .frames import Frames
from .meanings import Meanings
from .people import People


class English(Expressions, Frames, Meanings, People):
    pass
