"""What differs between shells: who expands a pattern, how a word is quoted, and the encoding of a pipe."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import wordfield as wf
from wordfield.base.errors import as_flag, require

WORDS = ["*", "~", "%HOME%", "$HOME", "苹果", "香蕉"]
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
# Runs the command on a console with a Western code page, and saves what the screen then shows.
ON_CONSOLE = """
import ctypes, msvcrt, os, pathlib, subprocess, sys
kernel = ctypes.windll.kernel32
kernel.SetConsoleOutputCP(437)
screen = os.open("CONOUT$", os.O_RDWR)
for word in ("苹果", "梨子"):
    subprocess.run([sys.executable, "-m", "wordfield", "similar", "v.wf", word], stdout=screen, stderr=screen)
text, handle = ctypes.create_unicode_buffer(2000), ctypes.c_void_p(msvcrt.get_osfhandle(screen))
kernel.ReadConsoleOutputCharacterW(handle, text, 1999, 0, ctypes.byref(ctypes.c_ulong()))
pathlib.Path("screen").write_text(text.value, "utf-8")
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    wf.Vectors(WORDS, np.eye(len(WORDS)) + 1).save(tmp_path / "v.wf")
    for name in ("top.txt", "notes[1]/a.txt", "notes[1]/b.txt", "notes[1]/c.md", "notes[1]/deep/d.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text((tmp_path / name).stem)
    (tmp_path / "notes[1]/desktop.ini").write_text("system")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))


def test_words_are_taken_as_typed(wordfield):
    found = json.loads(wordfield("similar", "~/v.wf", *WORDS[:4], "--json").stdout)
    assert {one["word"] for one in found} == set(WORDS[4:])


def test_a_pattern_to_include_is_not_matched_in_the_working_folder(wordfield):
    assert wordfield("tokenize", "notes[1]", "--include", "*.txt").stdout.split() == ["a", "b", "d"]


def test_the_command_expands_paths(wordfield):
    assert wordfield("tokenize", "~/notes[1]/?.txt", "*.txt").stdout.split() == ["a", "b", "top"]


@pytest.mark.parametrize(("pattern", "read"), [("*.txt", "ab"), ("**/*.txt", "abd"), ("*", "abcd")])
def test_python_expands_paths(lines_of, pattern, read):
    assert lines_of(f"~/notes[1]/{pattern}") == [[letter] for letter in read]


def test_a_pattern_must_match_and_protects_its_files(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"\*\.csv"):
        wf.Corpus(tmp_path / "*.csv")
    with pytest.raises(wf.WordfieldError, match="also an input"):
        wf.train(tmp_path / "*.txt", output=tmp_path / "top.txt")


@pytest.mark.parametrize("text", ["why and/or how? " * 100_000, "why\0 and/or how?"], ids=["long", "nul"])
def test_a_text_is_no_pattern(text):
    with pytest.raises(FileNotFoundError, match="put it in a list"):
        wf.Corpus(text)


def test_chinese_passes_through_pipes_in_any_locale(wordfield):
    done = wordfield("similar", "v.wf", stdin="苹果\r\n梨子\r\n", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "香蕉" in done.stdout and "梨子" in done.stderr


@on_windows
def test_chinese_shows_on_a_console(tmp_path):
    subprocess.run([sys.executable, "-c", ON_CONSOLE], cwd=tmp_path, creationflags=subprocess.CREATE_NO_WINDOW)
    screen = (tmp_path / "screen").read_text("utf-8")
    assert set("香蕉梨子") <= set(screen), screen


@pytest.mark.parametrize("value", ["*.txt", "two words", "a&b|c>d", "it's", "", "C:\\my files\\", "a,b", "评论"])
def test_a_flag_in_a_message_can_be_pasted(value):
    show = f'"{sys.executable}" -c "import sys; print(ascii(sys.argv[1:]))" {as_flag("column", value)}'
    assert subprocess.check_output(show, shell=True, text=True).strip() == ascii(["--column", value])


def test_a_flag_runs_nothing_in_powershell(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert as_flag("column", '$(x)`" & y') == '--column "?(x)?? & y"'


@pytest.mark.parametrize(
    ("platform", "python", "hint"),
    [
        ("win32", r"C:\env\python.exe", r'with: C:\env\python.exe -m pip install "absent>=2"'),
        ("win32", r"C:\my env\python.exe", r'after an &): "C:\my env\python.exe" -m pip install "absent>=2"'),
        ("linux", "/my env/python", "with: '/my env/python' -m pip install 'absent>=2'"),
    ],
)
def test_the_hint_to_install_suits_the_shell(monkeypatch, platform, python, hint):
    with monkeypatch.context() as patch, pytest.raises(ImportError) as raised:
        patch.setattr(sys, "platform", platform)
        patch.setattr(sys, "executable", python)
        require("absent", "This", "absent>=2")
    assert str(raised.value).endswith(hint)


def test_help_lists_arguments_and_options_apart(wordfield):
    arguments, options = wordfield("similarity", "--help").stdout.split("\nOptions:")
    assert "Arguments:" in arguments and "--help" in options and "--help" not in arguments
