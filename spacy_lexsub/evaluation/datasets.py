"""The data sets by name or path."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from . import readers, written
from .items import Dataset, Item
from .verdicts import read_verdicts

NAMES = {
    "ls07-trial": ("lst_trial.preprocessed", "lst_trial.gold", "lst.gold.candidates"),
    "ls07-test": ("lst_test.preprocessed", "lst_test.gold", "lst.gold.candidates"),
    "coinco-dev": (
        "coinco_dev.no_problematic.preprocessed",
        "coinco_all.no_problematic.gold",
        "coinco.no_problematic.candidates",
    ),
    "coinco-test": (
        "coinco_test.no_problematic.preprocessed",
        "coinco_all.no_problematic.gold",
        "coinco.no_problematic.candidates",
    ),
    "swords-dev": ("swords-v1.1_dev.json.gz",),
    "swords-test": ("swords-v1.1_test.json.gz",),
    "fine-dev": ("en_ewt-ud-dev.conllu",),
    "fine-test": ("en_pud-ud-test.conllu",),
    "benchls": ("BenchLS.txt",),
    "prolex-dev": ("ProLex_v1.0_dev.csv",),
}
# `spacy project assets` exits 0 after a bad download, so files are checked here.
MD5 = {
    "banking77_test.csv": "8dcd9dc31b686c75ec1f24bf23c140cb",
    "banking77_train.csv": "cec64185f4197906aabce0781ef9a19b",
    "BenchLS.txt": "05db8c1068812d629a1c10ca74f4eb6c",
    "ProLex_v1.0_dev.csv": "a28f3116fdb4fb3ae414206eb21646ff",
    "cefrj-vocabulary-profile-1.5.csv": "8224dc6c1569dd8295f3938f1c9fb143",
    "octanove-vocabulary-profile-c1c2-1.0.csv": "170a674ae0f595242af2b7f3c5a1ccff",
    "coinco.no_problematic.candidates": "4cc7251824c495aad3683816f7c10e2b",
    "coinco_all.no_problematic.gold": "3464780f988bb89fd595a552e2500dda",
    "coinco_dev.no_problematic.preprocessed": "5f2439a8b4ee4b0a98b078f6bdc17c54",
    "coinco_test.no_problematic.preprocessed": "74004890ee5ec8ff4a663e53d6e2c482",
    "emerging.dev.conll": "29ad3845ac26a060fa3eecce3eb6c0fb",
    "en_ewt-ud-dev.conllu": "cb1da95ff28a449cb9bc286c922e15e1",
    "en_pud-ud-test.conllu": "c445d5bf6fe56e81ab86356283b203e3",
    "lst.gold.candidates": "7ec5052b6d1635ddec2a9710f562347f",
    "lst_test.gold": "83bc169e41d75b6621cd3529bb1f032b",
    "lst_test.preprocessed": "a7f40f7a09fc4853d86affae5b84513e",
    "lst_trial.gold": "842095ce15d5bd90d69566e9b97cad37",
    "lst_trial.preprocessed": "43aea6240756760f8b42ddf35b325de1",
    "swords-v1.1_dev.json.gz": "7382f11339a438ab34d123b2ef1017d7",
    "swords-v1.1_test.json.gz": "31dcfa53e7154150dde104c2b561ec63",
    "wnut17train.conll": "c213127d9438fb2c64fe0fabe8644489",
}
# The CoInCo dev targets that Swords test was built on. Fitting on them would spoil that test.
_SWORDS_TEST_IDS = Path(__file__).parent / "data" / "swords_test_coinco_ids.txt"
_FETCH = "Fetch it with `python -m spacy project assets`, or point --data at its folder."


def published_file(name: str, folder: Path, needed_by: str) -> Path:
    path = folder / name
    if not path.is_file():
        raise FileNotFoundError(f"{needed_by} needs {path}, which is missing. {_FETCH}")
    if hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest() != MD5[name]:
        raise ValueError(
            f"{path} differs from the published file (its checksum is wrong). {_FETCH} "
            "To use a changed data set, give its path instead of its name."
        )
    return path


def load_dataset(name: str, folder: Path) -> Dataset:
    if name in NAMES:
        paths = [published_file(file, folder, name) for file in NAMES[name]]
        if paths[0].suffix == ".conllu":
            items = read_verdicts(name, paths[0])
        else:
            items = _read(paths[0], paths[1:2], paths[2:])
        if name == "coinco-dev":
            held_out = set(_SWORDS_TEST_IDS.read_text("ascii").split())
            items = [item for item in items if item.id not in held_out]
    elif Path(name).is_file():
        paths = [Path(name)]
        items = _read(paths[0], _beside(paths[0], ".gold"), _beside(paths[0], ".candidates"))
    else:
        raise FileNotFoundError(f"{name!r} is not a file, nor one of {', '.join(NAMES)}.")
    if not items:
        raise ValueError(f"{paths[0]} has no items.")
    return Dataset(name, items, "british" if paths[0].name.startswith("lst_") else None)


def without_fitting_items(dataset: Dataset, folder: Path) -> Dataset:
    """CoInCo test less the targets behind Swords dev, which the shipped rankers have seen."""
    if dataset.name != "coinco-test":
        return dataset
    seen = {id_ for item in load_dataset("swords-dev", folder).items for id_ in item.coinco_ids}
    return replace(dataset, items=[item for item in dataset.items if item.id not in seen])


def as_evaluated(dataset: Dataset, folder: Path, answered: Collection[str]) -> Dataset:
    """Less the items that a fitted pipeline is not asked about, if just those have no answer."""
    ids = [item.id for item in dataset.items if item.id in answered]
    if len(ids) == len(dataset.items) or not (folder / NAMES["swords-dev"][0]).is_file():
        return dataset
    unseen = without_fitting_items(dataset, folder)
    return unseen if [item.id for item in unseen.items] == ids else dataset


def load_sample(name: str, folder: Path, n: int | None) -> Dataset:
    """The whole set, or n items that are the same for every system, fitted or not."""
    dataset = load_dataset(name, folder)
    return dataset if n is None else without_fitting_items(dataset, folder).sample(n)


def _beside(path: Path, suffix: str) -> list[Path]:
    """The file of the same name with that suffix, or else those whose names begin alike."""
    if path.with_suffix(suffix).is_file():
        return [path.with_suffix(suffix)]
    stem = re.split("[._]", path.name)[0]
    return sorted(p for p in path.parent.glob(f"*{suffix}") if re.split("[._]", p.name)[0] == stem)


def _read(path: Path, golds: list[Path], pools: list[Path]) -> list[Item]:
    suffix = path.suffix.lower()
    if suffix == ".jsonl":
        return readers.read_jsonl(path)
    if suffix in (".json", ".gz"):
        return readers.read_swords(path)
    if suffix in (".tsv", ".txt"):
        return written.read_tabbed(path)
    if suffix == ".csv":
        return written.read_prolex(path)
    if suffix not in (".xml", ".preprocessed"):
        raise ValueError(
            f"{path} must end in .jsonl, .json, .json.gz, .xml, .preprocessed, .tsv, .txt or .csv."
        )
    items = readers.read_xml(path) if suffix == ".xml" else readers.read_tokenised(path)
    if not golds:
        raise FileNotFoundError(f"{path} needs its answers in {path.with_suffix('.gold')}.")
    gold = {id_: words for each in golds for id_, words in readers.read_gold(each).items()}
    pool = {key: words for each in pools for key, words in readers.read_candidates(each).items()}
    return readers.with_pooled_candidates(
        [_completed(item, gold.get(item.id, {}), pool) for item in items]
    )


def _completed(item: Item, gold: dict[str, float], pools: dict[str, list[str]]) -> Item:
    # "pn" marks a proper name, and the official scorer drops whatever contains it.
    names = {word: count for word, count in gold.items() if "pn" in word}
    words = {word: count for word, count in gold.items() if word not in names}
    # "stand.n.v" shares the pool of "stand.n".
    candidates = pools.get(item.key) or pools.get(item.key[:-2], [])
    return replace(item, gold=words, names=names, candidates=candidates)
