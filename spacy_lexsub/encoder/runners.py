"""Runs windows and probes through a model: layer by layer if its family is known, else whole."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from .attention import IMPLEMENTATION, Layout, ProbeLayout, SentenceLayout
from .kernels import speed_up
from .loading import quietly
from .probes import Pass, Sentences

_TRIAL_PIECES = 6


class Runner:
    """Makes each probe a whole forward pass, which any masked LM can do."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.embeddings: Tensor = model.get_input_embeddings().weight
        self.device = self.embeddings.device
        # RoBERTa's family counts positions from just past the padding id.
        positions = getattr(
            getattr(model.base_model, "embeddings", None), "position_embeddings", None
        )
        padding = getattr(positions, "padding_idx", None)
        self.first_position = 0 if padding is None else padding + 1

    def encode(self, sentences: Sentences) -> None:
        """Fill in the sentences' states and attention."""
        states = []
        for window in sentences.windows:
            ids = torch.tensor([window.ids], device=self.device)
            output = self.model.base_model(ids, output_hidden_states=True, output_attentions=True)
            states.append(torch.cat(output.hidden_states[1:]))
            sentences.attention.append(
                torch.cat(output.attentions).float().mean((0, 1)).cpu().numpy()
            )
        sentences.states += torch.cat(states, dim=1).unbind()

    def states(self, probes: Pass, layers: Sequence[int]) -> list[Tensor]:
        """The rows' states after each of `layers`, counted from 1: [rows, width] each."""
        found = []
        for embedded, positions in self._sequences(probes):
            output = self.model.base_model(inputs_embeds=embedded, output_hidden_states=True)
            found.append(torch.cat([output.hidden_states[i][:, positions] for i in layers]))
        return list(torch.cat(found, dim=1))

    def logits(self, probes: Pass) -> Tensor:
        """What the model predicts at the row that each probe reads: [probes, vocabulary]."""
        return torch.stack(
            [
                self.model(inputs_embeds=embedded).logits[0, positions[probe.read_row]]
                for probe, (embedded, positions) in zip(probes.probes, self._sequences(probes))
            ]
        )

    def _sequences(self, probes: Pass) -> Iterator[tuple[Tensor, list[int]]]:
        rows = probes.embed(self.embeddings)
        for probe, first, copies in zip(probes.probes, probes.first_rows, probes.copies):
            window = self.embeddings[list(probes.sentences.windows[probe.window].ids)]
            own = rows[first : first + probe.own_rows]
            embedded = torch.cat([window[: probe.start], own, window[probe.end :]])
            yield embedded[None], probes.positions[first : first + probe.own_rows + len(copies)]


class BertRunner(Runner):
    """Runs only the probes' rows, through only the layers asked for."""

    def __init__(self, model: Any, dtype: str) -> None:
        super().__init__(model)
        model.set_attn_implementation(IMPLEMENTATION)
        speed_up(model, dtype)
        # Rounding to int8 would blow up the last-digit noise that a batch's shape leaves in sums.
        self._precise = dtype == "int8"

    def encode(self, sentences: Sentences) -> None:
        layout = SentenceLayout(sentences, self.device, self._precise)
        ids = [piece for window in sentences.windows for piece in window.ids]
        depth = self.model.config.num_hidden_layers
        embedded = self.embeddings[torch.tensor(ids, device=self.device)]
        sentences.states += self._run(embedded, layout, range(1, depth + 1))
        attention = (layout.total_attention / depth).cpu().numpy()
        sentences.attention += [each[:n, :n] for each, n in zip(attention, sentences.lengths)]

    def states(self, probes: Pass, layers: Sequence[int]) -> list[Tensor]:
        return self._run(
            probes.embed(self.embeddings), ProbeLayout(probes, self.device, self._precise), layers
        )

    def logits(self, probes: Pass) -> Tensor:
        (states,) = self.states(probes, [self.model.config.num_hidden_layers])
        read = [first + probe.read_row for first, probe in zip(probes.first_rows, probes.probes)]
        return self._head(states[torch.tensor(read, device=self.device)])

    def _run(self, embedded: Tensor, layout: Layout, layers: Sequence[int]) -> list[Tensor]:
        states = []
        for state in self._layers(embedded[None], layout):
            layout.layer += 1
            states.append(state[0] if layout.layer in layers else None)
            if layout.layer == max(layers):
                break
        return [states[layer - 1] for layer in layers]  # type: ignore[misc]

    def _layers(self, embedded: Tensor, layout: Layout) -> Iterator[Tensor]:
        base = self.model.base_model
        positions = layout.positions[None] + self.first_position
        state = base.embeddings(input_ids=None, inputs_embeds=embedded, position_ids=positions)
        for layer in self._stack():
            state = layer(state, layout=layout)
            yield state

    def _stack(self) -> Any:
        return self.model.base_model.encoder.layer

    def _head(self, states: Tensor) -> Tensor:
        return self.model.cls(states)


class RobertaRunner(BertRunner):
    def _head(self, states: Tensor) -> Tensor:
        return self.model.lm_head(states)


class DistilBertRunner(BertRunner):
    def _stack(self) -> Any:
        return self.model.base_model.transformer.layer

    def _head(self, states: Tensor) -> Tensor:
        model = self.model
        states = model.vocab_layer_norm(model.activation(model.vocab_transform(states)))
        return model.vocab_projector(states)


class ModernBertRunner(BertRunner):
    def _layers(self, embedded: Tensor, layout: Layout) -> Iterator[Tensor]:
        base = self.model.base_model
        state = base.embeddings(inputs_embeds=embedded)
        kinds = set(base.config.layer_types)
        rotations = {kind: base.rotary_emb(state, layout.positions[None], kind) for kind in kinds}
        for layer in base.layers:
            state = layer(state, position_embeddings=rotations[layer.attention_type], layout=layout)
            yield base.final_norm(state) if layer is base.layers[-1] else state

    def _head(self, states: Tensor) -> Tensor:
        return self.model.decoder(self.model.head(states))


_FAMILIES = {
    "bert": BertRunner,
    "roberta": RobertaRunner,
    "xlm-roberta": RobertaRunner,
    "camembert": RobertaRunner,
    "distilbert": DistilBertRunner,
    "modernbert": ModernBertRunner,
}


def runner_for(model: Any, dtype: str) -> Runner:
    family, known = model.config.model_type, ", ".join(_FAMILIES)
    if family in _FAMILIES:
        return _FAMILIES[family](model, dtype)
    if not _attends_in_full(model):
        raise ValueError(
            f"The architecture {family!r} does not give each piece's attention to every other, "
            f"which validation needs. Set model.name to a model of one of these: {known}."
        )
    if dtype == "int8":
        raise ValueError(f"model.dtype int8 cannot serve {family!r}. It serves {known}.")
    warnings.warn(
        f"Probes cannot serve the architecture {family!r}, so lexsub falls back to exact "
        f"validation, which is far slower. These have probes: {known}.",
        stacklevel=2,
    )
    return Runner(model)


def _attends_in_full(model: Any) -> bool:
    """Whether a trial pass gives a square of attention, and a state for each piece, by layer."""
    # BigBird would pass, and change its attention for good on meeting a short or a long window.
    if getattr(model.config, "attention_type", None) == "block_sparse":
        return False
    n, layers = _TRIAL_PIECES, model.config.num_hidden_layers
    try:
        with torch.inference_mode(), quietly():
            ids = torch.arange(n, 2 * n, device=model.device)[None]
            output = model.base_model(ids, output_hidden_states=True, output_attentions=True)
        attention, states = torch.cat(output.attentions), torch.cat(output.hidden_states[1:])
    except (AttributeError, TypeError, ValueError, RuntimeError):
        return False
    return attention.shape[-2:] == (n, n) and states.shape[:2] == (layers, n)
