"""`hf://owner/repo[@revision][/path]`: files on the Hugging Face hub, through its client and its cache."""

import errno
import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from wordfield.base.errors import InputError

_SCHEME = re.compile(r"hf:[/\\]+")  # `Path` makes one slash of the two, and on Windows a backslash.


def is_address(source: str) -> bool:
    """Whether a name is on the hub."""
    return bool(_SCHEME.match(source))


def as_typed(address: str) -> str:
    """Undo what `Path` does to an address."""
    return _SCHEME.sub("hf://", address, count=1).replace("\\", "/").rstrip("/")


@dataclass(frozen=True)
class Repository:
    """One commit of a model or a data set, so that its files belong together and those in the cache need no request."""

    address: str
    name: str
    kind: str
    commit: str

    def holds_file(self, path: str) -> bool:
        """Whether a path names a file, rather than a folder or nothing."""
        if not path or (self._snapshot / path).exists():
            return (self._snapshot / path).is_file()
        with _explained(self.address, self.kind, self.name), _unless_missing():
            return bool(_client().file_exists(self.name, path, **self._version))
        return False

    def fetch(self, folder: str, name: str) -> Path | None:
        """Return the cached copy of a file, downloading it if need be; None if the repository lacks it."""
        file = str(PurePosixPath(folder, name))
        with _explained(self.address, self.kind, self.name), _unless_missing():
            if not self._is_known_missing(file):
                return Path(_client().hf_hub_download(self.name, file, **self._version))
        return None

    def fetch_all(self, folder: str, patterns: list[str], ignored: list[str]) -> Path:
        """Return the cached copy of a folder, with the files that match the patterns and none of those `ignored`."""
        inside = glob.escape(folder and folder + "/")
        wanted = {"allow_patterns": [inside + pattern for pattern in patterns]}
        wanted["ignore_patterns"] = [inside + pattern for pattern in ignored]
        with _explained(self.address, self.kind, self.name):
            return Path(_client().snapshot_download(self.name, **wanted, **self._version), folder)

    def _is_known_missing(self, file: str) -> bool:
        """Whether the cache says so, from an earlier request or a list of the files. Offline, nothing else can."""
        hub = _client()
        if known := hub.try_to_load_from_cache(self.name, file, **self._version):
            return not isinstance(known, str)
        with suppress(hub.errors.CachedRepoTreeNotFoundError):
            return all(entry.path != file for entry in hub.get_cached_repo_tree(self.name, **self._version))
        return False

    @property
    def _version(self) -> dict[str, str]:
        return {"repo_type": self.kind, "revision": self.commit}

    @property
    def _snapshot(self) -> Path:
        folder = "--".join([f"{self.kind}s", *self.name.split("/")])
        return Path(_client().constants.HF_HUB_CACHE, folder, "snapshots", self.commit)


def locate(address: str) -> tuple[Repository, str]:
    """Return the repository, and the path of a file or a folder in it, if the address has one."""
    hub, address = _client(), as_typed(address)
    try:
        parts = hub.parse_hf_uri(address)
    except hub.errors.HfUriError:
        raise InputError(f"{address!r} is not of the form hf://owner/repo or hf://owner/repo/file.") from None
    if not parts.is_repo:
        raise InputError(f"{address} is in a bucket, not a repository. Copy it here with `hf buckets cp`.")
    version = {"repo_type": parts.type, "revision": parts.revision}
    with _explained(address, parts.type, parts.id):
        try:
            revision = hub.resolve_revision(parts.id, local_files_only=hub.is_offline_mode(), **version)
        except hub.errors.HfHubHTTPError as refusal:  # What is cached outlasts a rate limit or a login.
            try:
                revision = hub.resolve_revision(parts.id, local_files_only=True, **version)
            except hub.errors.RevisionResolutionError:
                raise refusal from None
    return Repository(address, parts.id, parts.type, revision.resolved), parts.path_in_repo


def _client() -> Any:
    import huggingface_hub.constants
    import huggingface_hub.errors

    return huggingface_hub


@contextmanager
def _unless_missing() -> Iterator[None]:
    """Pass over the answer that there is no such file. A mirror may give it as a bare 404."""
    errors = _client().errors
    try:
        yield
    except Exception as error:
        answer: Any = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else error
        is_bare = type(answer) is errors.HfHubHTTPError and answer.response.status_code == 404
        if not (is_bare or isinstance(error, errors.RemoteEntryNotFoundError)):
            raise


@contextmanager
def _explained(address: str, kind: str, name: str) -> Iterator[None]:
    hub = _client()
    try:
        yield
    except hub.errors.GatedRepoError:
        raise InputError(
            f"The {kind} {name!r} is gated. Ask for access on its page of the hub, and run `hf auth login`."
        ) from None
    except hub.errors.RepositoryNotFoundError:
        raise InputError(
            f"The hub has no {kind} {name!r} that you may read. Check the name; for a private one, run `hf auth login`."
        ) from None
    except hub.errors.RevisionNotFoundError:
        revision = hub.parse_hf_uri(address).revision or "main"
        raise InputError(f"The {kind} {name!r} has no branch, tag or commit {revision!r}.") from None
    except Exception as error:  # Each of the client's transports has errors of its own.
        reason = str(error.__cause__ or error).strip().partition("\n")[0] or type(error).__name__
        if hub.is_offline_mode():
            problem = "is not all in the cache, and the hub's client is offline. Unset HF_HUB_OFFLINE to fetch it."
        elif getattr(error, "errno", None) in (errno.ENOSPC, errno.EACCES, errno.EROFS, errno.ENOTDIR):
            problem = f"cannot be kept in {hub.constants.HF_HUB_CACHE} ({reason}). HF_HOME names another folder."
        else:
            problem = f"could not be fetched ({reason}). Check its name and the network, and try again."
        raise InputError(f"{address} {problem}") from None
