"""Text to pieces and pieces to words, for WordPiece, byte-level BPE and SentencePiece."""

import hashlib
import re
import unicodedata
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

_UNSPACED_SCRIPTS = {"CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR"}
_LONGEST_WINDOW = 512
_LONGEST_WORD = 64
_PLAIN_WORDS = re.compile("[a-z ]+")


@lru_cache(4096)
def _script(char: str) -> str:
    return unicodedata.name(char, "").partition(" ")[0]


def script_of(word: str) -> str:
    """The writing system of a word's first letter; those without spaces count as one."""
    script = _script(next((char for char in word if char.isalpha()), "a"))
    return "UNSPACED" if script in _UNSPACED_SCRIPTS else script


class Pieces:
    def __init__(self, tokenizer: Any, max_length: int, size: int | None = None) -> None:
        """`size` is the number of embeddings: a piece past those counts as unknown."""
        self._backend = tokenizer.backend_tokenizer
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True  # "[MASK]" in a user's text is text
        self.mask_id: int = tokenizer.mask_token_id
        self.unknown_id: int | None = tokenizer.unk_token_id
        unembedded = range(size, len(tokenizer)) if size else ()
        self._special = frozenset([*tokenizer.all_special_ids, *unembedded])
        framed = self._backend.encode("a")
        inner = [i for i, sequence in enumerate(framed.sequence_ids) if sequence is not None]
        self.prefix, self.suffix = tuple(framed.ids[: inner[0]]), tuple(framed.ids[inner[-1] + 1 :])
        # A window leaves room for its target to grow into the longest candidate.
        max_length = min(max_length, _LONGEST_WINDOW)
        self.longest_word = min(_LONGEST_WORD, max_length // 4)
        self.longest_window = max_length - self.longest_word - len(self.prefix + self.suffix)
        # WordPiece marks the pieces that go on with a word; the others mark the space before one.
        self._continuation = getattr(self._backend.model, "continuing_subword_prefix", None)
        marks = (mark for mark in "Ġ▁" if self._backend.token_to_id(mark + "a") is not None)
        self._marker = None if self._continuation else next(marks, None)
        self._bare_space = self._marker and self._backend.token_to_id(self._marker)
        # WordPiece takes plain words one by one, unless words were added to the tokenizer.
        added = self._backend.get_added_tokens_decoder().values()
        self._by_model = self._continuation and all(token.special for token in added)
        self.of_word = lru_cache(50_000)(self._of_word)

    def digest(self) -> bytes:
        return hashlib.sha256(self._backend.to_str().encode()).digest()

    def split(self, text: str) -> tuple[list[int], np.ndarray]:
        """Piece ids without special tokens, and their character offsets [pieces, 2]."""
        encoding, ids = self._encode(text)
        offsets = np.maximum(np.array(encoding.offsets, dtype=np.int64).reshape(-1, 2) - 1, 0)
        # A space that is a piece by itself belongs to the word that it opens, or else to none.
        for i in [i for i, piece in enumerate(ids) if piece == self._bare_space]:
            following = text[slice(*offsets[i + 1])] if i + 1 < len(ids) else ""
            opens = (
                following.strip()
                and script_of(following) != "UNSPACED"
                and not self._backend.id_to_token(ids[i + 1]).startswith(self._marker)
            )
            offsets[i] = offsets[i + 1] if opens else 0
        return ids, offsets

    def _encode(self, text: str) -> tuple[Any, list[int]]:
        # Without the space, byte-level BPE would take a first word for the end of another.
        encoding = self._backend.encode(" " + text, add_special_tokens=False)
        ids = encoding.ids
        if self.unknown_id is not None and not self._special.isdisjoint(ids):
            ids = [self.unknown_id if piece in self._special else piece for piece in ids]
        return encoding, ids

    def _of_word(self, word: str) -> tuple[int, ...]:
        if self._by_model and _PLAIN_WORDS.fullmatch(word):
            split = self._backend.model.tokenize
            ids = [piece.id for each in word.split() for piece in split(each)]
            if self._special.isdisjoint(ids):
                return tuple(ids)
        ids = self._encode(word)[1]
        if not word.isascii() and script_of(word) == "UNSPACED":
            if (whole := self._backend.token_to_id(word)) is not None:
                return (whole,)
            ids = [piece for piece in ids if piece != self._bare_space]
        return tuple(ids)

    @cached_property
    def words(self) -> dict[int, str]:
        """The text of each piece that can begin a word."""
        vocabulary = self._backend.get_vocab(with_added_tokens=False)
        marker, words = self._marker, {}
        for piece, index in vocabulary.items():
            if marker is None:
                if not piece.startswith(self._continuation or "##"):
                    words[index] = piece
            elif piece[0] == marker:
                bytes_ = marker == "Ġ" and not piece[1:].isascii()
                words[index] = self._backend.decode([index]).strip() if bytes_ else piece[1:]
            elif script_of(piece[0]) == "UNSPACED":
                words[index] = piece
        return {index: words[index] for index in sorted(words.keys() - self._special)}
