"""The hub's own client, against a hub on loopback."""

import hashlib
import json
import re
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import unquote, urlsplit

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub import constants, hf_api
from safetensors.numpy import save

import wordfield as wf
from wordfield.api.documents import editing_index

INFO = re.compile(r"/api/(model|dataset)s/([^/]+/[^/]+)(?:/(revision|tree)/([^/]+))?")
FILE = re.compile(r"/(?:(dataset)s/)?([^/]+/[^/]+)/(resolve)/([^/]+)/(.+)")


def sha(content):
    return hashlib.sha1(content).hexdigest()


class Hub(ThreadingHTTPServer):
    """`fault` is "gated", "dropping" or "busy"; or "mirror", which sends no error codes."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repositories, self.downloads, self.requests, self.fault = {}, [], 0, None

    def publish(self, files, revision="main", kind="model"):
        commit = sha(repr(files).encode())
        self.repositories.setdefault((kind, "me/repo"), {}).update(dict.fromkeys((revision, commit), (commit, files)))

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, urlsplit(self.path).path
        hub.requests += 1
        if hub.fault == "busy":
            return self.answer(429)
        match = INFO.fullmatch(path) or FILE.fullmatch(path)
        if not match or (revisions := hub.repositories.get((match[1] or "model", match[2]))) is None:
            return self.refuse(401, "RepoNotFound")
        if (revision := unquote(match[4] or "main")) not in revisions:
            return self.refuse(404, "RevisionNotFound")
        commit, files = revisions[revision]
        if match[3] == "tree":
            tree = [{"type": "file", "path": name, "size": len(data), "oid": sha(data)} for name, data in files.items()]
            return self.answer(200, json.dumps(tree).encode())
        if match[3] != "resolve":
            return self.answer(200, json.dumps({"id": match[2], "sha": commit}).encode())
        if hub.fault == "gated":
            return self.refuse(401, "GatedRepo")
        if (name := unquote(match[5])) not in files:
            return self.refuse(404, "EntryNotFound", {"X-Repo-Commit": commit})
        hub.downloads += [name] * (self.command == "GET")
        headers = {"X-Repo-Commit": commit, "ETag": f'"{sha(files[name])}"'}
        self.answer(200, files[name], headers, sent=3 if hub.fault == "dropping" else None)

    do_HEAD = do_GET

    def refuse(self, status, code, headers=()):
        self.answer(status, headers={} if self.server.fault == "mirror" else {"X-Error-Code": code, **dict(headers)})

    def answer(self, status, body=b"", headers=(), sent=None):
        self.send_response(status)
        for header in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:sent])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = Hub()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    settings = {
        "ENDPOINT": url,
        "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "cache"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
    }
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(hf_api.api, "endpoint", url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(time, "sleep", lambda _: None)  # Between the client's tries.
    huggingface_hub.close_session()
    yield server
    server.stop()
    huggingface_hub.close_session()


def model(word, folder=""):
    weights = save({"wte.weight": np.eye(2, dtype=np.float32)})
    return {f"{folder}model.safetensors": weights, f"{folder}vocab.txt": f"[PAD]\n{word}\n".encode()}


SHARDED = {
    "model.safetensors.index.json": b'{"weight_map": {"h.weight": "1.safetensors", "wte.weight": "2.safetensors"}}',
    "1.safetensors": save({"h.weight": np.ones(2)}),
    "2.safetensors": model("")["model.safetensors"],
    "vocab.txt": b"[PAD]\nshard\n",
}
ADDRESSES = [
    ("hf://me/repo", "top"),
    ("hf://me/repo/", "top"),
    ("hf://models/me/repo", "top"),
    ("hf://me/repo/model.safetensors", "top"),
    ("hf://me/repo/runs/v1.5", "inner"),
    ("hf://me/repo/runs/v1.5/model.safetensors", "inner"),
    ("hf://me/repo@refs/pr/1", "proposed"),
    ("hf://me/repo@refs/pr/1/model.safetensors", "proposed"),
    ("hf://me/repo@fix%2Fshards", "shard"),
    ("hf://datasets/me/repo@v2/deep/词 v@1.txt", "data"),
    ("hf://datasets/me/repo@v2/deep/points.tsv", "point"),
    ("hf://datasets/me/repo@v2/whole.tsv", "whole"),
    (PurePosixPath("hf://me/repo/runs/v1.5"), "inner"),
    (PureWindowsPath("hf://me/repo@refs/pr/1/model.safetensors"), "proposed"),
]


@pytest.fixture
def stocked(hub):
    hub.publish(model("top") | model("inner", "runs/v1.5/"))
    hub.publish(model("proposed"), "refs/pr/1")
    hub.publish(SHARDED, "fix/shards")
    files = {"deep/词 v@1.txt": b"data 1 2\n", "deep/points.tsv": b"0.5\t1.5\n", "deep/metadata.tsv": b"point\n"}
    hub.publish(files | {"whole.tsv": b"5\t6\t7\n", "whole_metadata.tsv": b"whole\n"}, "v2", "dataset")
    return hub


@pytest.mark.parametrize(("address", "word"), ADDRESSES, ids=str)
def test_every_address_opens_and_then_opens_from_the_cache(stocked, monkeypatch, address, word):
    assert wf.load(address).words == [word]
    stocked.requests = 0
    assert wf.load(address).words == [word]
    assert stocked.requests == 1
    stocked.fault = "busy"
    assert wf.load(address).words == [word]
    stocked.stop()
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("It waited for the network."))
    assert wf.load(address).words == [word]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert wf.load(address).words == [word]


def test_a_mirror_that_gives_no_error_codes_serves_too(stocked):
    stocked.fault = "mirror"
    assert [wf.load(address).words[0] for address, _ in ADDRESSES] == [word for _, word in ADDRESSES]


def test_only_the_shard_with_the_table_is_fetched(stocked):
    wf.load("hf://me/repo@fix%2Fshards")
    assert stocked.downloads == ["model.safetensors.index.json", "2.safetensors", "vocab.txt"]


def test_a_new_commit_is_noticed(hub):
    hub.publish(SHARDED)
    assert wf.load("hf://me/repo").words == ["shard"]
    hub.publish(model("new"))
    assert wf.load("hf://me/repo").words == ["new"]


def test_what_the_clients_own_download_left_opens_offline(hub, monkeypatch):
    hub.publish(SHARDED)
    huggingface_hub.snapshot_download("me/repo")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert wf.load("hf://me/repo").words == ["shard"]


@pytest.mark.parametrize(
    ("fault", "address", "message"),
    [
        (None, "hf://repo", "not of the form hf://owner/repo"),
        (None, "hf://buckets/me/repo/v.txt", "bucket"),
        (None, "hf://me/other", "has no model 'me/other'"),
        (None, "hf://me/repo@v9", "no branch, tag or commit 'v9'"),
        (None, "hf://me/repo@" + "a" * 40, "no branch, tag or commit 'aaa"),
        (None, "hf://me/repo/absent", "absent: the repository has no"),
        ("gated", "hf://me/repo", "'me/repo' is gated"),
        ("dropping", "hf://me/repo", r"could not be fetched \(peer closed"),
        ("busy", "hf://me/repo", "could not be fetched .*429"),
        ("down", "hf://me/repo", "could not be fetched .*network"),
        ("offline", "hf://me/repo", "HF_HUB_OFFLINE"),
    ],
)
@pytest.mark.parametrize("use", [wf.load, lambda name: wf.train(["a b"], teacher=name)], ids=["load", "teacher"])
def test_each_failure_has_its_own_message(stocked, monkeypatch, use, fault, address, message):
    stocked.fault = fault
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", fault == "offline")
    if fault == "down":
        stocked.stop()
    with pytest.raises(wf.WordfieldError, match=message):
        use(address)


def test_a_dropped_download_leaves_nothing_in_the_way_and_a_bad_cache_is_named(stocked, tmp_path):
    stocked.fault = "dropping"
    with pytest.raises(wf.WordfieldError):
        wf.load("hf://me/repo")
    stocked.fault = None
    assert wf.load("hf://me/repo").words == ["top"]
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()
    with pytest.raises(wf.WordfieldError, match="HF_HOME"):
        wf.load("hf://me/repo")


def test_a_teacher_in_a_subfolder_is_fetched_alone_and_teaches_offline(hub, topics, tmp_path, monkeypatch):
    lines = [line.translate(str.maketrans("0123456789", "abcdefghij")) for line in topics.lines[:200]]
    wf.train(lines, dim=8, epochs=1).save(tmp_path / "static", "model2vec")
    files = {f"small[1]/{file.name}": file.read_bytes() for file in (tmp_path / "static").iterdir()}
    hub.publish(files | model("other", "large/") | {"small[1]/onnx/config.json": b"{}"}, "refs/pr/2")
    address, options = "hf://me/repo@refs/pr/2/small[1]", {"epochs": 1, "threads": 1}
    expected = wf.train(lines, teacher=tmp_path / "static", **options)
    for offline in (False, True):
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
        taught = wf.train(lines, teacher=PureWindowsPath(address), **options)
        assert taught.settings["teacher"] == address
        assert np.allclose(taught.matrix, expected.matrix, atol=1e-3)
    assert sorted(hub.downloads) == sorted(files)


def test_an_index_on_the_hub_opens_but_is_not_edited(hub, tmp_path, monkeypatch):
    wf.build_index(["red fox", "blue whale"], output=tmp_path / "a.wf")
    hub.publish({"a.wf": (tmp_path / "a.wf").read_bytes()})
    assert wf.load_index("hf://me/repo/a.wf")["2"] == "blue whale"
    monkeypatch.chdir(tmp_path)
    with pytest.raises(wf.WordfieldError, match="cannot be changed"), editing_index("hf://me/repo/a.wf"):
        pass
