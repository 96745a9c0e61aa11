"""How many variants were made, and why not more."""

from collections import Counter
from enum import StrEnum


class Reason(StrEnum):
    """Why a text has fewer variants than were asked for. Interrupted runs store the names."""

    no_words = "no word has a substitute"
    unsure = "too few substitutes reach min_score"
    guarded = "the words that have substitutes must stay"
    other_labels = "the substitutes are found mostly under other labels"
    repeated = "they would repeat another text"


class Summary:
    def __init__(self, n: int) -> None:
        self._n, self.items, self.made, self.without = n, 0, 0, 0
        self.missing: Counter[Reason] = Counter()

    def add(self, made: int, reason: Reason | None, repeated: int = 0) -> None:
        """One text, which got `made` variants, not counting those that were `repeated`."""
        self.items += 1
        self.made += made
        self.without += not made
        self.missing += {Reason.repeated: repeated}
        if reason:
            self.missing[reason] += self._n - made - repeated

    def __str__(self) -> str:
        head = (
            f"Made {self.made:,} of the {self.items * self._n:,} variants asked for; "
            f"{self.without:,} of {self.items:,} texts got none."
        )
        reasons = [f"  {count:,} fewer: {reason}." for reason, count in self.missing.most_common()]
        return "\n".join([head, *reasons])
