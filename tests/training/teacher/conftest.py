"""A tiny sentence encoder that knows which words share a subject, and that a few words carry no meaning."""

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from transformers import BertConfig, BertModel, BertTokenizer

SUBJECTS = [["card", "visa", "wallet"], ["soup", "lunch", "bread"], ["rain", "cloud", "storm"], ["dog", "puppy", "pet"]]
FILLERS = [f"{first}{second}" for first in "bdfg" for second in ("ix", "ux", "ax", "ox", "ex")]
LETTERS = "abcdefghijklmnopqrstuvwxyzпривет"
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", ":", "+", *np.ravel(SUBJECTS).tolist(), *FILLERS]
VOCABULARY += [prefix + letter for prefix in ("", "##") for letter in LETTERS]
DIM = 32


def make_texts(count, seed):
    """Each names one subject among fillers, and never by the subject's last word."""
    random = np.random.default_rng(seed)
    words = ([*random.choice(FILLERS, 4), random.choice(SUBJECTS[i % 4][:2])] for i in range(count))
    return [" ".join(random.permutation(some)) + "." for some in words]


@pytest.fixture(scope="session")
def texts():
    return make_texts(300, 0)


@pytest.fixture(scope="session")
def unseen_texts():
    return make_texts(100, 1)


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    sizes = {"hidden_size": DIM, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": DIM}
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(0)
        model = BertModel(BertConfig(vocab_size=len(VOCABULARY), max_position_embeddings=32, **sizes))
        table = model.embeddings.word_embeddings.weight.normal_()
        for words in SUBJECTS:
            table[[VOCABULARY.index(word) for word in words]] = torch.randn(DIM) + 0.3 * torch.randn(3, DIM)
        table[[VOCABULARY.index(word) for word in FILLERS]] = torch.randn(DIM) + 0.2 * torch.randn(len(FILLERS), DIM)
    model.save_pretrained(folder)
    BertTokenizer({token: i for i, token in enumerate(VOCABULARY)}).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def make_teacher(bert, tmp_path_factory):
    def make(pooling="mean", include_prompt=True, dense=False, **options):
        layers = [modules.Transformer(str(bert)), modules.Pooling(DIM, pooling, include_prompt=include_prompt)]
        layers += [modules.Dense(DIM, 16)] * dense
        folder = tmp_path_factory.mktemp("teacher")
        SentenceTransformer(modules=layers, device="cpu", **options).save(str(folder), create_model_card=False)
        return folder

    return make


@pytest.fixture(scope="session")
def teacher(make_teacher):
    return make_teacher()
