"""A tiny model from nothing, with a tokenizer learnt from the text that it will read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoModel, ModernBertConfig, PreTrainedTokenizerFast

from decision_arcade.backends.base import option_lines
from decision_arcade.game import Question

MAX_TOKENS = 2048
_VOCABULARY = 5000
_LEAST_USES = 8
_MARKERS = {
    "pad_token": "[PAD]",
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "mask_token": "[MASK]",
}
# A token stays within one clause, and ends at a number unless words go on to qualify it. So
# ", empty cells 6" and ": gap from 4 up to 1 up" are one token each, and so is each tile of a row.
_CLAUSE = r"[,:;.\n]*(?: \.|[^0-9,:;.\n]|[0-9]+(?= [a-z]{2}))*[0-9]*"


def _texts(questions: Iterable[Question]) -> Iterator[str]:
    for question in questions:
        yield question.state
        yield from (f" {line}" for line in option_lines(question))


def learn_tokenizer(questions: list[Question]) -> Any:
    """Merges bytes into frequent phrases, so any text encodes and familiar text is short."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(_CLAUSE), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=_VOCABULARY,
        min_frequency=_LEAST_USES,
        special_tokens=list(_MARKERS.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(_texts(questions), trainer)
    # Instructions that never vary say only which task this is, and one token says that.
    uses = Counter(f"choice question: {question.instructions}" for question in questions)
    standing = [text for text, times in uses.most_common(100) if times >= _LEAST_USES]
    tokenizer.add_tokens([AddedToken(text, normalized=False) for text in standing])
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, model_max_length=MAX_TOKENS, **_MARKERS
    )


def new_encoder(tokenizer: Any) -> Any:
    """The first layer joins neighbours, and the rest see everything."""
    rope = {"rope_type": "default", "rope_theta": 200.0}
    config = ModernBertConfig(
        vocab_size=len(tokenizer),
        hidden_size=96,
        intermediate_size=128,
        num_attention_heads=3,
        num_hidden_layers=3,
        layer_types=["sliding_attention", "full_attention", "full_attention"],
        local_attention=12,
        rope_parameters={"sliding_attention": rope, "full_attention": rope},
        max_position_embeddings=MAX_TOKENS,
        initializer_range=0.06,
        pad_token_id=tokenizer.pad_token_id,
        cls_token_id=tokenizer.cls_token_id,
        bos_token_id=tokenizer.cls_token_id,
        sep_token_id=tokenizer.sep_token_id,
        eos_token_id=tokenizer.sep_token_id,
    )
    return AutoModel.from_config(config, attn_implementation="sdpa")
