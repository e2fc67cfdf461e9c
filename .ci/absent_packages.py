"""A pytest plugin that skips the tests which need a peer or an extra that a platform's environment leaves out."""

import re
from collections.abc import Generator
from importlib.util import find_spec
from typing import TypeVar

import pytest

Report = TypeVar("Report", pytest.CollectReport, pytest.TestReport)

_OPTIONAL = (
    "faiss gensim icu4py marionette_driver matplotlib model2vec playwright ray sentence_transformers sklearn "
    "sudachidict_small sudachipy torch transformers"
)
_ABSENT = "|".join(name for name in _OPTIONAL.split() if not find_spec(name))
# A failed import, or wordfield's advice. That the core runs without these is for .ci/wheel to check.
_NEEDS_ABSENT = re.compile(
    rf"^[ >]+(?:from|import) ({_ABSENT})\b.*\n(?: +\^+\n)?E +ModuleNotFoundError|^E .* needs ({_ABSENT})\. Install it",
    re.MULTILINE,
)


def _skipped_if_absent(report: Report) -> Report:
    if report.failed and (need := _NEEDS_ABSENT.search(report.longreprtext)):
        report.outcome, report.longrepr = "skipped", (report.fspath, 0, f"needs {need[1] or need[2]}")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report() -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """Skip a whole file."""
    return _skipped_if_absent((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Skip one test."""
    return _skipped_if_absent((yield))
