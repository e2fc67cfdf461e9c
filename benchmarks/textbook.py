"""The peer: Bengio's network as tutorials write it in PyTorch, with a full softmax and Adam.

Trains on TRAIN for some epochs, or part of one. Prints the training time and the perplexity of TEST, as JSON.
"""

import argparse
import json
import time
from collections import Counter

import torch
from torch import nn

CONTEXT, DIM, HIDDEN, BATCH = 5, 100, 200, 256

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("train")
parser.add_argument("test")
parser.add_argument("epochs", type=float)
parser.add_argument("--chars", action="store_true", help="characters, of which those seen once are unknown")
options = parser.parse_args()


def read(path):
    with open(path, encoding="utf-8") as lines:
        return [[*(line.strip() if options.chars else line.split()), "</s>"] for line in lines]


def examples(lines):
    """Return rows of a context and the token after it."""
    stream = torch.tensor([ids.get(token, 0) for line in lines for token in ["<s>"] * CONTEXT + line])
    windows = stream.unfold(0, CONTEXT + 1, 1)
    return windows[windows[:, -1] != ids["<s>"]]


torch.manual_seed(0)
text = read(options.train)
counts = Counter(token for line in text for token in line)
kept = [token for token, count in counts.items() if count > options.chars]
ids = {token: i for i, token in enumerate(dict.fromkeys(["<unk>", "<s>", *kept]))}
train, test = examples(text), examples(read(options.test))
layers = nn.Linear(CONTEXT * DIM, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, len(ids))
model = nn.Sequential(nn.Embedding(len(ids), DIM), nn.Flatten(), *layers)
optimizer = torch.optim.Adam(model.parameters())

started = time.perf_counter()
order = torch.cat([torch.randperm(len(train)) for _ in range(int(options.epochs) + 1)])
for batch in order[: int(options.epochs * len(train))].split(BATCH):
    optimizer.zero_grad()
    nn.functional.cross_entropy(model(train[batch, :-1]), train[batch, -1]).backward()
    optimizer.step()
seconds = time.perf_counter() - started
with torch.no_grad():
    losses = [
        nn.functional.cross_entropy(model(rows[:, :-1]), rows[:, -1], reduction="sum") for rows in test.split(BATCH)
    ]
print(json.dumps({"seconds": seconds, "perplexity": (sum(losses) / len(test)).exp().item(), "tokens": len(test)}))
