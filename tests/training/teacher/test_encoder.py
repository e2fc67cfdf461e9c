import json
import shutil

import numpy as np

from wordfield.base.progress import silent, task_meter
from wordfield.training.settings import Teaching
from wordfield.training.teacher.encoder import Teacher


def test_a_tokenizer_with_no_padding_token_as_gpt2_has_gives_the_same_vectors(teacher, texts, tmp_path):
    shutil.copytree(teacher, unpadded := tmp_path / "unpadded")
    config = unpadded / "tokenizer_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"pad_token": None}))
    usual, other = (Teacher(Teaching(folder), threads=1) for folder in (teacher, unpadded))
    ids = [np.int32(one) for one in usual.tokenizer(texts[:3])]
    assert other(ids, task_meter("", 99, silent)).equal(usual(ids, task_meter("", 99, silent)))
