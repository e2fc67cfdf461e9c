import numpy as np
import pytest

import wordfield as wf


def test_the_table_never_replaces_the_list_that_it_reads(tmp_path):
    (among := tmp_path / "among.csv").write_text("item\na\nb\n")
    (link := tmp_path / "link.csv").symlink_to(among)
    for output in (among, link):
        with pytest.raises(wf.WordfieldError, match="also an input"):
            wf.Vectors("abc", np.eye(3)).save_neighbours(output, among=str(among))
    assert among.read_text() == "item\na\nb\n"
