"""Tiny random masked LMs, one for each kind of tokenizer and architecture."""

import string

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

WORDS = """a an the is was it to of and or in on he she they not very big large huge small little
old new good bad strong powerful weak house home box car firm company city town word
text sign report buy buys bought purchase sell keep hold run runs ran running walk
walks like likes hire hired read reads put up with down noise wine drink water cold
hot quick fast quickly slowly man woman dog dogs cat cats can cannot leave left see
saw make made take took give gave""".split()
CHARACTERS = string.ascii_letters + string.digits + string.punctuation
FAMILIES = ["bert", "distilbert", "roberta", "xlm-roberta", "modernbert"]


def wordpiece(*, cased=False, extra=()):
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        "[unused1]",
        *CHARACTERS,
        *WORDS,
        *extra,
    ]
    pieces += ["##" + each for each in [*CHARACTERS, "ing", "ed", "ly", "er"]]
    vocabulary = {piece: i for i, piece in enumerate(dict.fromkeys(pieces))}
    backend = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer(lowercase=not cased)
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return _wrap(backend, "[CLS]", "[SEP]", "[PAD]", "[UNK]", "[MASK]")


def byte_level():
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    prefixes = sorted(
        {("Ġ" + w)[:n] for w in WORDS for n in range(2, len(w) + 2)}, key=lambda p: (len(p), p)
    )
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *alphabet, *prefixes]
    merges = [(prefix[:-1], prefix[-1]) for prefix in prefixes]
    backend = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, merges))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    return _wrap(backend, "<s>", "</s>", "<pad>", "<unk>", "<mask>")


def sentencepiece(extra=()):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁", *CHARACTERS, "ing", *extra]
    pieces += ["▁" + word for word in WORDS]
    backend = Tokenizer(models.Unigram([(piece, -5.0) for piece in pieces], unk_id=3))
    backend.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    return _wrap(backend, "<s>", "</s>", "<pad>", "<unk>", "<mask>")


def _wrap(backend, cls, sep, pad, unk, mask):
    ends = [(token, backend.token_to_id(token)) for token in (cls, sep)]
    backend.post_processor = processors.TemplateProcessing(f"{cls} $A {sep}", special_tokens=ends)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        cls_token=cls,
        sep_token=sep,
        pad_token=pad,
        unk_token=unk,
        mask_token=mask,
    )


def build(folder, family="bert", tokenizer=None, auto=transformers.AutoModelForMaskedLM):
    makers = {"roberta": byte_level, "modernbert": byte_level, "xlm-roberta": sentencepiece}
    tokenizer = tokenizer or makers.get(family, wordpiece)()
    special = {
        "distilbert": {"hidden_dim": 48},
        # A window narrower than the tests' sentences.
        "modernbert": {
            "local_attention": 8,
            "cls_token_id": 0,
            "sep_token_id": 2,
            "bos_token_id": 0,
            "eos_token_id": 2,
        },
        "electra": {"embedding_size": 16},
    }
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=48,
        num_hidden_layers=5,
        num_attention_heads=4,
        max_position_embeddings=160,
        pad_token_id=tokenizer.pad_token_id,
        **special.get(family, {}),
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = auto.from_config(config)
        # With the usual small weights, attention is uniform and context hardly matters.
        for parameter in model.parameters():
            if parameter.dim() > 1:
                torch.nn.init.normal_(parameter, std=0.2)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def build_verifier(folder):
    """An entailment model, whose labels come in another order than ours."""
    tokenizer = byte_level()
    tokenizer.backend_tokenizer.post_processor = processors.RobertaProcessing(
        ("</s>", 2), ("<s>", 0)
    )
    build(folder, "roberta", tokenizer)
    labels = dict(enumerate(["contradiction", "entailment", "neutral"]))
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            folder, id2label=labels
        )
        torch.nn.init.normal_(model.classifier.dense.weight, std=0.3)
        torch.nn.init.normal_(model.classifier.out_proj.weight, std=0.5)
    model.save_pretrained(folder)
    return str(folder)
