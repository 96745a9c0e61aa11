"""What is measured of a candidate. To add a feature, write a class and name it in a preset."""

from typing import ClassVar

import numpy as np

from ..batch import Batch


class Feature:
    """Measures a few signals. None may depend on the batch, or on words outside the pool."""

    # A ranker's file lists the features that it needs. Raise the version if the values change.
    name: ClassVar[str]
    version: ClassVar[int] = 1
    # Those that begin with "target_" are the same for all of a target's candidates.
    signals: tuple[str, ...]
    # The signals of earlier features that it reads.
    needs: ClassVar[tuple[str, ...]] = ()

    def __call__(self, batch: Batch) -> np.ndarray:
        """[flat candidates, signals]"""
        raise NotImplementedError
