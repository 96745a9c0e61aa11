"""Trains a judge to tell which words are fine, and which of a place's words is the better."""

import math
from collections.abc import Sequence

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, softplus
from tqdm import trange

from spacy_lexsub.encoder.judge import Judge

from .states import Lessons

_BATCH, _RATE, _DECAY, _DROPOUT = 256, 1e-3, 0.1, 0.2
_SAMPLED_FOR_SCALES = 50_000


def train(lessons: Lessons, layers: Sequence[int], epochs: int) -> Judge:
    torch.manual_seed(0)
    states, owners, fine = lessons
    judge = Judge(layers, states.shape[2])
    sample = states[:: 1 + len(states) // _SAMPLED_FOR_SCALES, 1].float()
    judge.mean, judge.scale = sample.mean(0), 1 / (sample.std(0) + 1e-3)
    optimiser = torch.optim.AdamW(judge.parameters(), _RATE, weight_decay=_DECAY, fused=True)
    steps = epochs * math.ceil(len(states) / _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, steps, pct_start=0.1)
    for _ in trange(epochs, desc="Training"):
        # Places are shuffled, and each one's words stay together.
        order = torch.randperm(int(owners.max()) + 1)[owners].argsort(stable=True)
        for rows in order.split(_BATCH):
            kept = (torch.rand(states.shape[2]) > _DROPOUT) / (1 - _DROPOUT)
            with torch.autocast("cpu", torch.bfloat16):
                odds = judge(*states[rows].float().unbind(1), kept).float()
            better = (owners[rows, None] == owners[rows]) & fine[rows, None] & ~fine[rows]
            misorder = softplus(odds - odds[:, None])[better].sum() / len(rows)
            optimiser.zero_grad()
            (binary_cross_entropy_with_logits(odds, fine[rows].float()) + misorder).backward()
            optimiser.step()
            schedule.step()
    return judge.requires_grad_(False)
