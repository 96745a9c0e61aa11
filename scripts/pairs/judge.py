"""The model that judges pairs, and its cross-validation."""

import warnings

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from spacy_lexsub.lexicon.base import PAIR_SIGNALS
from spacy_lexsub.lexicon.en.judgements import OUTCOMES, SURELY_OTHER

from .vocabulary import mirrored, split

# K and O are one class to the model.
_OUTCOMES, _CLASSES = np.unique(OUTCOMES, axis=0, return_inverse=True)
_FOLDS = 5


class Judge:
    """Trees and a small network, averaged. Labels are places in LABELS."""

    def __init__(self, features: np.ndarray, labels: np.ndarray) -> None:
        trees = HistGradientBoostingClassifier(
            learning_rate=0.12,
            max_iter=70,
            max_leaf_nodes=16,
            max_bins=63,
            max_features=0.3,
            l2_regularization=5,
            early_stopping=False,
            random_state=0,
        )
        network = MLPClassifier((96,), alpha=0.3, max_iter=20, random_state=0)
        self._models = [trees, make_pipeline(StandardScaler(), network)]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            for model in self._models:
                model.fit(features, _CLASSES[labels])

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """The chances of the same meaning, of the same sense, and of another thing."""
        return np.mean([model.predict_proba(features) for model in self._models], 0) @ _OUTCOMES


def held_out(keys: np.ndarray, labels: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Each pair's chances from a model that saw neither its target nor its mirror image."""
    targets = split(keys)[0]
    chances = np.zeros((len(keys), 3))
    for train, test in GroupKFold(_FOLDS).split(keys, groups=targets):
        train = train[~np.isin(mirrored(keys[train]), keys[test])]
        chances[test] = Judge(features[train], labels[train])(features[test])
    return chances


def figures(labels: np.ndarray, chances: np.ndarray) -> dict[str, float]:
    truth = OUTCOMES[labels] > 0
    found = {"pairs": len(labels)}
    for name, true, chance in zip(PAIR_SIGNALS, truth.T, chances.T):
        found[f"{name}_share"] = true.mean()
        found[f"{name}_auc"] = roc_auc_score(true, chance)
        found[f"{name}_average_precision"] = average_precision_score(true, chance)
    sure = chances[:, 2] >= SURELY_OTHER
    found["surely_other_precision"] = truth[sure, 2].mean()
    found["surely_other_recall"] = sure[truth[:, 2]].mean()
    found["surely_other_but_same"] = truth[sure, 1].mean()
    return {name: round(float(value), 3) for name, value in found.items()}
