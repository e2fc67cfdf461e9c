import pytest

from wordfield.text.scripts import to_simplified, to_traditional


@pytest.mark.parametrize(
    ("simplified", "traditional"),
    [("头发", "頭髮"), ("出发", "出發"), ("皇后后来", "皇后後來"), ("A股\n\0学习 😀", "A股\n\0學習 😀"), ("", "")],
)
def test_scripts_convert_both_ways(simplified, traditional):
    assert to_traditional(simplified) == traditional
    assert to_simplified(traditional) == simplified
