import os
import sys

import pytest

from wordfield.base.errors import OutputError
from wordfield.base.writing import check_output, replacing


def test_an_interrupted_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == ["out"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and POSIX permissions")
def test_replacing_keeps_a_link_and_the_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    with replacing(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert real.read_text() == "new"
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "message"), [("no/out.wf", "no folder"), (".", "is a folder"), ("in", "also an input")]
)
def test_bad_outputs_are_refused(tmp_path, name, message):
    (tmp_path / "in").write_text("text")
    with pytest.raises(OutputError, match=message):
        check_output(tmp_path / name, [tmp_path / "in"])
    assert os.listdir(tmp_path) == ["in"]
