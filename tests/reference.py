"""The paper's equations, written plainly: one whole forward pass for each candidate."""

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer


class Reference:
    def __init__(self, name):
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForMaskedLM.from_pretrained(name, attn_implementation="eager").eval()

    def pieces(self, word):
        return self.tokenizer(" " + word, add_special_tokens=False).input_ids

    def sequence(self, words):
        """The piece ids, and the positions of each word."""
        ids, places = [self.tokenizer.cls_token_id], []
        for pieces in map(self.pieces, words):
            places.append(list(range(len(ids), len(ids) + len(pieces))))
            ids += pieces
        return torch.tensor([[*ids, self.tokenizer.sep_token_id]]), places

    @torch.no_grad()
    def proposal(self, words, k, candidate, keep=1.0):
        """Equation 1. `keep` multiplies the target's embedding; None masks the target."""
        ids, places = self.sequence(words)
        table, start = self.model.get_input_embeddings().weight, places[k][0]
        rows = table[ids[0]]
        row = (
            table[self.tokenizer.mask_token_id] if keep is None else rows[places[k]].mean(0) * keep
        )
        rows = torch.cat([rows[:start], row[None], rows[places[k][-1] + 1 :]])
        chances = self.model(inputs_embeds=rows[None]).logits[0, start].double().softmax(0)
        own = chances[ids[0, start]] if len(places[k]) == 1 else 0
        return (chances[self.pieces(candidate)] / (1 - own)).log().mean().item()

    @torch.no_grad()
    def encode(self, words, depth):
        ids, places = self.sequence(words)
        output = self.model.base_model(ids, output_hidden_states=True, output_attentions=True)
        states = torch.cat(output.hidden_states[1:][:depth][-4:], dim=-1)[0]
        attention = torch.cat(output.attentions).mean((0, 1))
        return torch.stack([states[place].mean(0) for place in places]), attention, places

    def validation(self, words, k, candidate, depth=None):
        """Equation 2."""
        before, attention, places = self.encode(words, depth)
        after, _, _ = self.encode([*words[:k], candidate, *words[k + 1 :]], depth)
        weights = torch.stack([attention[place][:, places[k]].sum(1).mean() for place in places])
        return (weights / weights.sum() @ torch.cosine_similarity(before, after)).item()
