"""`hf://owner/repo[@revision][/file]`: files on the Hugging Face hub, through its client and its cache."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from wordfield.base.errors import InputError

_ADDRESS = re.compile(r"hf:/+(datasets/)?([^/@]+/[^/@]+)(?:@([^/]+))?(?:/(.*))?")


def is_address(source: str) -> bool:
    """Whether a name is on the hub. `Path` makes one slash of the two."""
    return source.startswith("hf:/")


@dataclass(frozen=True)
class Repository:
    """A model or a data set on the hub."""

    name: str
    kind: str
    revision: str | None

    def fetch_all(self, patterns: list[str], ignored: list[str]) -> Path:
        """Return the cached folder, with the files that match the patterns and none of those `ignored`."""
        hub = import_module("huggingface_hub")
        with self._explained("The model"):
            options = {"repo_type": self.kind, "revision": self.revision}
            return Path(hub.snapshot_download(self.name, allow_patterns=patterns, ignore_patterns=ignored, **options))

    def fetch(self, file: str) -> Path | None:
        """Return the cached copy of a file, downloading it if need be; None if the repository lacks it."""
        hub = import_module("huggingface_hub")
        with self._explained(file):
            try:
                return Path(hub.hf_hub_download(self.name, file, repo_type=self.kind, revision=self.revision))
            except (hub.errors.RepositoryNotFoundError, hub.errors.RevisionNotFoundError):
                raise
            except (OSError, hub.errors.HfHubHTTPError) as error:
                if getattr(getattr(error, "response", None), "status_code", None) == 404:
                    return None
                known = hub.try_to_load_from_cache(self.name, file, repo_type=self.kind, revision=self.revision)
                if known and not isinstance(known, str):  # Offline, but the cache remembers that there is no such file.
                    return None
                raise

    @contextmanager
    def _explained(self, wanted: str) -> Iterator[None]:
        errors = import_module("huggingface_hub.errors")
        try:
            yield
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.HFValidationError):
            raise InputError(
                f"The hub has no {self.kind} {self.name!r} that you may read. "
                "Check the name; for a private or gated one, run `hf auth login`."
            ) from None
        except (OSError, errors.HfHubHTTPError) as error:
            reason = str(error.__cause__ or error).strip().partition("\n")[0]
            raise InputError(
                f"{wanted} could not be fetched from {self.name!r} ({reason}). Check its name and the network."
            ) from None


def parse(address: str) -> tuple[Repository, str]:
    """Return the repository, and the file named in it, if any."""
    parts = _ADDRESS.fullmatch(address)
    if not parts:
        raise InputError(f"{address!r} is not of the form hf://owner/repo or hf://owner/repo/file.")
    return Repository(parts[2], "dataset" if parts[1] else "model", parts[3]), parts[4] or ""
