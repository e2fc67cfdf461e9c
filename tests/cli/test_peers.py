import os
import subprocess
import sys

import pytest
import typer

import wordfield as wf
from wordfield.base import peer_names
from wordfield.cli.main import app

ROOT = typer.main.get_command(app)


def refusal(line):
    with pytest.raises(wf.WordfieldError) as error:
        ROOT.main(line.split(), "wordfield", standalone_mode=False)
    return str(error.value)


@pytest.mark.parametrize(
    ("line", "ours"),
    [
        ("train a.txt -o b.wf -size 50", "Use --dim."),
        ("train a.txt -o b.wf --vector-size=50", "Use --dim."),
        ("train a.txt -o b.wf -dim 50", "Use --dim."),
        ("train a.txt -o b.wf -minCount 2", "Use --min-count."),
        ("train a.txt -o b.wf --min_count 2", "Use --min-count."),
        ("train a.txt -o b.wf -ws 5", "Use --window."),
        ("train a.txt -o b.wf -hs 1", "Use --loss."),
        ("train a.txt -o b.wf -t 1e-4", "Use --sample."),
        ("train a.txt -o b.wf --workers 4", "Use --threads."),
        ("train a.txt -output b.wf", "Use --output."),
        ("train -input a.txt -o b.wf", "first argument"),
        ("lm train a.txt -o b.wf -ws 5", "Use --context."),
        ("classifier train a.csv -o b.wf -pretrainedVectors v.vec", "Use --vectors."),
        ("classifier train a.csv -o b.wf -thread 2 -dim 10 -minCount 1", "-minCount  Leave it out."),
        ("similar v.wf king -negative man", "Use --minus."),
        ("similar v.bin king -binary 1", "content tells its format"),
        ("convert v.wf out -binary 1", "Use --to."),
        ("supervised -input a.txt", "wordfield classifier train"),
        ("-train a.txt -output b.bin", "wordfield train"),
    ],
)
def test_a_peers_flag_gets_our_spelling(line, ours):
    assert ours in refusal(line)


def test_all_of_a_pasted_line_is_answered_at_once(wordfield, topics_file, tmp_path):
    message = wordfield("train", topics_file, "-output", topics_file, "-size", 5, "-iter", 1, ok=False).stderr
    assert [line.split()[2] for line in message.splitlines()[1:]] == ["--output.", "--dim.", "--epochs."]
    assert list(tmp_path.iterdir()) == [topics_file]


def test_no_word_after_one_dash_is_taken_for_a_short_flag(wordfield, topics_file):
    assert "No such option: -out." in wordfield("train", topics_file, "-out", topics_file, ok=False).stderr


@pytest.mark.parametrize(
    ("line", "name", "value"),
    [
        ("similar v.wf -- -size", "words", ("-size",)),
        ("plot v.wf -o m.png --title -size", "title", "-size"),
        ("similar v.wf king -n5", "top", 5),
        ("train a.txt -o b.wf --workers 2 --cluster head:6379", "workers", 2),
    ],
)
def test_values_and_our_own_flags_pass(line, name, value):
    command, *arguments = line.split()
    parsed = ROOT.commands[command].make_context(command, arguments).params[name]
    assert (tuple(parsed) if isinstance(parsed, list) else parsed) == value


def test_the_tables_name_only_what_we_have():
    commands = [leaf for group in ROOT.commands.values() for leaf in getattr(group, "commands", {"": group}).values()]
    flags = {flag for command in commands for option in command.params for flag in option.opts}
    lacking = {row.ours for row in peer_names.SETTINGS if f"--{row.ours.replace('_', '-')}" not in flags}
    assert lacking == {"", "callback", "progress"}


@pytest.mark.parametrize(
    ("call", "ours"),
    [
        (lambda: wf.train(["a b"], vector_size=5, sg=1, workers=4), ["dim=", "method=", "threads="]),
        (lambda: wf.train(sentences=["a b"], window=5, callbacks=[]), ["first argument", "callback="]),
        (lambda: wf.train_language_model(["a b"], vector_size=5), ["dim="]),
        (lambda: wf.train_classifier("a.csv", lr=0.5, epoch=5), ["learning_rate=", "epochs="]),
        (lambda: wf.train_classifier("a.csv", pretrainedVectors="v.vec"), ["vectors="]),
        (lambda: wf.train_classifier(["a", "b"] * 5, ["x", "y"] * 5).predict("a", k=2), ["topn="]),
        (lambda: wf.load("v.bin", binary=True, unicode_errors="ignore"), ["content", "encoding_errors="]),
        (lambda: wf.cooccur(["a b"], window_size=2), ["window="]),
        (lambda: wf.phrases(["a b"], scoring="npmi"), ["NPMI"]),
        (lambda: wf.Vectors(["a"], [[1]]).most_similar("a", k=1, restrict_vocab=1), ["topn=", "among="]),
        (lambda: wf.Vectors(["a"], [[1]]).analogy("a", "a", "a", k=3, restrict_vocab=None), ["topn=", "among="]),
        (lambda: wf.compare("a.wf", "b.wf", k=3), ["topn="]),
        (lambda: wf.plot("a.bin", unicode_errors="ignore"), ["encoding_errors="]),
        (lambda: wf.Vectors(["a"], [[1]]).save("v.bin", binary=True), ["to="]),
    ],
)
def test_a_peers_keyword_gets_our_spelling(call, ours):
    with pytest.raises(wf.WordfieldError) as error:
        call()
    assert all(name in line for name, line in zip(ours, str(error.value).splitlines()[1:], strict=True))


def test_any_other_keyword_is_named():
    with pytest.raises(wf.WordfieldError, match="no setting 'colour'"):
        wf.Vectors(["a"], [[1]]).most_similar("a", colour=1)


def test_a_peers_python_name_gets_ours():
    with pytest.raises(AttributeError, match=r"Use wf\.train"):
        _ = wf.Word2Vec
    with pytest.raises(AttributeError, match=r"Use vectors\.row"):
        _ = wf.Vectors(["a"], [[1]]).key_to_index


def test_bash_completes_commands_flags_and_choices(tmp_path):
    (tmp_path / "wordfield").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m wordfield "$@"\n')
    (tmp_path / "wordfield").chmod(0o755)
    script = """
        eval "$(wordfield --show-completion)"
        tab() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _wordfield_completion wordfield; echo "${COMPREPLY[*]}"; }
        tab wordfield sim
        tab wordfield lm generate --acr
        tab wordfield train -size 5 --method g
    """
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["similar similarity", "--acrostic", "glove"]


def test_a_switch_of_ours_is_never_taken_for_a_peers(wordfield, tmp_path):
    (tmp_path / "a.csv").write_text("text\nred fox\n")
    assert wordfield("tokenize", "a.csv", "--no-header").stdout == "text\nred fox\n"
