"""A small network that reads a masked LM's states, and says whether a new word is fine."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn.functional import gelu

FORMAT = "1"
SHIPPED = Path(__file__).parent / "judges"
_FACETS, _UNITS = 128, 64
# Keeps the plain weighted sum from swamping the rest early in training.
_SUM_SCALE = 0.1


class Judge(nn.Module):
    """Its inputs are a word's states after some layers, end to end: [words, layers * width]."""

    mean: Tensor
    scale: Tensor

    def __init__(self, layers: Sequence[int], size: int) -> None:
        super().__init__()
        self.layers = tuple(layers)
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))
        self.new, self.old = nn.Linear(size, _FACETS), nn.Linear(size, _FACETS)
        self.change = nn.Linear(size, _FACETS, bias=False)
        self.sum = nn.Linear(2 * size, 1)
        nn.init.zeros_(self.sum.weight)
        self.units = nn.Sequential(nn.Linear(3 * _FACETS, _UNITS), nn.GELU(), nn.Linear(_UNITS, 1))

    def forward(self, new: Tensor, old: Tensor, kept: Tensor | float = 1.0) -> Tensor:
        """The log-odds that each new word is fine where the old one stood. `kept` is dropout."""
        new, old = ((each - self.mean) * (self.scale * kept) for each in (new, old))
        one, other, change = self.new(new), self.old(old), new - old
        facets = torch.cat([gelu(one + other), one * other, self.change(change).abs()], dim=1)
        return (self.units(facets) + _SUM_SCALE * self.sum(torch.cat([new, change], dim=1)))[:, 0]

    def write(self, path: Path) -> None:
        weights = {name: values.half() for name, values in self.state_dict().items()}
        save_file(weights, path, {"format": FORMAT, "layers": " ".join(map(str, self.layers))})

    @classmethod
    def read(cls, path: Path) -> "Judge":
        with safe_open(path, "pt") as file:
            about = file.metadata()
            weights = {name: file.get_tensor(name).float() for name in file.keys()}  # noqa: SIM118
        if about["format"] != FORMAT:
            raise ValueError(f"{path} is from another release. Reinstall spacy_lexsub.")
        with torch.device("meta"):  # which leaves torch's global generator alone
            judge = cls(list(map(int, about["layers"].split())), len(weights["mean"]))
        judge.load_state_dict(weights, assign=True)
        return judge.requires_grad_(False)

    @classmethod
    def shipped(cls, model: str) -> "Judge":
        return cls.read(SHIPPED / f"{model}.safetensors")
