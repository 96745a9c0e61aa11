"""The benchmarks' metrics, as their official scorers define them.

Each item yields counts; a metric is a function of their sums, which is what the bootstrap needs.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

Counts = dict[str, tuple[float, ...]]  # (credit, out of), or for an F10 (right, guessed, wanted)

_RESAMPLES = 1000


def semeval_counts(gold: Mapping[str, float], guesses: Sequence[str], n_best: int = 1) -> Counts:
    """best, oot and the rest for one item; none if it has fewer than two responses."""
    gold = {word.replace("'", "", 1): count for word, count in gold.items()}
    total = sum(gold.values())
    # The official scorer cannot read the count of a lone punctuation mark.
    if len(gold) < 2 and (total < 2 or not re.search(r"\w", "".join(gold))):
        return {}
    credit = {word.replace("-", " "): count for word, count in gold.items()} | gold
    guesses = list(dict.fromkeys(map(_as_compared, guesses)))
    credits = [credit.get(guess, 0) for guess in guesses]
    right = [each > 0 for each in credits]
    counts: Counts = {
        "best": (sum(credits[:n_best]) / total / n_best, 1),
        "oot": (sum(credits[:10]) / total, 1),
        "p@1": (any(right[:1]), 1),
        "p@3": (sum(right[:3]) / 3, 1),
        "r@10": (sum(right[:10]) / len(gold), 1),
        "hit": (any(right[:50]), 1),
    }
    most = max(gold.values())
    mode, *tied = (word for word, count in gold.items() if count == most)
    if not tied:
        counts |= {"best_mode": (mode in guesses[:1], 1), "oot_mode": (mode in guesses[:10], 1)}
    return counts


def repeats_a_guess(guesses: Sequence[str]) -> bool:
    """Whether two guesses are one to the official scorer, which credits both where we do not."""
    return len(set(map(_as_compared, guesses))) < len(guesses)


def _as_compared(guess: str) -> str:
    return re.sub(r"^non[\s-]", "non", guess).replace("-", " ").replace("'", "", 1)


def with_gold_capitals(guess: str, gold: Collection[str], target: str) -> str:
    """A lower-case guess as the gold writes it, if the target has capitals to pass on.

    Lemmas are lower-case, and German gold is not. The benchmarks' texts are lower-case, and so
    match exactly, as in their own scorers.
    """
    if guess in gold or target == target.lower():
        return guess
    return next((word for word in gold if word.lower() == guess), guess)


def is_single_word(word: str) -> bool:
    return not re.search("[ -]", word)


def gap_counts(gold: Mapping[str, float], ranking: Sequence[str], *, single_words: bool) -> Counts:
    """Generalised average precision for one item; none if it has no gold word left."""

    def counted(word: str) -> bool:
        return not single_words or is_single_word(word)

    def total(weights: Sequence[float]) -> float:
        running = np.cumsum(weights)
        return sum(running[i] / (i + 1) for i, weight in enumerate(weights) if weight > 0)

    ideal = total(sorted((weight for word, weight in gold.items() if counted(word)), reverse=True))
    found = total([gold.get(word, 0) for word in dict.fromkeys(ranking) if counted(word)])
    return {"gap": (found / ideal, 1)} if ideal else {}


def pooled_shares(
    judgements: Mapping[str, tuple[int, int]], target: str, lemmatise: Callable[[str], str]
) -> dict[str, float]:
    """The share of people who accepted each lemma, with the target's own left out."""
    pooled: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for word, votes in judgements.items():
        pooled[lemmatise(word)] += votes
    pooled.pop(lemmatise(target), None)
    return {word: float(yes / asked) for word, (yes, asked) in pooled.items() if asked}


def swords_counts(shares: Mapping[str, float], guesses: Sequence[str]) -> Counts:
    """The four F10s for one item, whose guesses are distinct lemmas."""
    golds = {
        "acceptable": {word for word, share in shares.items() if share > 0.5},
        "conceivable": {word for word, share in shares.items() if share >= 0.1},
    }
    tops = {"strict": guesses[:10], "lenient": [word for word in guesses if word in shares][:10]}
    return {
        f"{mode}_{level}_f10": (len(gold.intersection(top)), len(top), min(len(gold), 10))
        for mode, top in tops.items()
        for level, gold in golds.items()
    }


def tsar_counts(gold: Mapping[str, float], guesses: Sequence[str], target: str) -> Counts:
    """TSAR-2022's metrics for one item; none if it has no answers. Words match exactly."""
    if not gold:
        return {}
    guesses = [guess for guess in dict.fromkeys(guesses) if guess != target]
    right = [guess in gold for guess in guesses]
    commonest = [gold.get(guess) == max(gold.values()) for guess in guesses]
    precisions = [hit * sum(right[:rank]) / rank for rank, hit in enumerate(right[:10], 1)]
    return {
        "acc@1": (any(right[:1]), 1),
        **{f"acc@{k}@top1": (any(commonest[:k]), 1) for k in (1, 2, 3)},
        **{f"map@{k}": (sum(precisions[:k]) / k, 1) for k in (3, 5, 10)},
        **{f"potential@{k}": (any(right[:k]), 1) for k in (3, 5, 10)},
    }


def summarise(items: Sequence[Counts], *, intervals: bool = True) -> dict[str, float]:
    """Each metric as a percentage, with the ends of its 95% bootstrap interval."""
    summary: dict[str, float] = {}
    for name in dict.fromkeys(name for counts in items for name in counts):
        rows = np.array([counts[name] for counts in items if name in counts], dtype=float)
        summary[name] = _value(rows.sum(0))
        if intervals:
            generator = np.random.default_rng(0)
            draws = (generator.integers(len(rows), size=len(rows)) for _ in range(_RESAMPLES))
            low, high = np.percentile([_value(rows[draw].sum(0)) for draw in draws], [2.5, 97.5])
            summary |= {f"{name}_low": float(low), f"{name}_high": float(high)}
    summary["items"] = sum(map(bool, items))
    if "best" in summary:
        summary["items_with_mode"] = sum("best_mode" in counts for counts in items)
    return summary


def _value(sums: np.ndarray) -> float:
    # F1 is the right guesses over the mean of its two denominators.
    return float(100 * sums[0] / sums[1:].mean()) if sums[0] else 0.0
