"""Help, suggestions, the man page and completions, with the real man, bash and zsh."""
import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

from support.cli import PROGRAM


def listed(text, title):
    return [line.split()[0] for line in text.partition(f"\n{title}:\n")[2].partition("\n\n")[0].splitlines()]


def helps(sonde):
    return {name: sonde.run("help", name).stdout for name in listed(sonde.run("--help").stdout, "Commands")}


def test_every_command_has_examples_of_itself(sonde):
    texts = helps(sonde)
    assert {"record", "report", "help"} <= set(texts)
    for name, text in texts.items():
        assert f"sonde {name}" in text.partition("\nExamples:\n")[2]
        assert sonde.run(name, "--help").stdout == text


@pytest.mark.parametrize("line, meant", [
    ("reprot", "report"), ("help recrod", "record"), ("version", "--version"),
    ("summarize -output=sum x", "--output"), ("report --format JSON x", "json"),
    ("report --fromat=csv x", "--format"),
    ("report -format csv x", "--format"), ("report -r hot,slcies x", "slices"), ("report --by moduel x", "module"),
    ("report --format jsno x", "json"), ("report --input-format xpsace x", "xspace"), ("diff -r wrok x y", "work"),
    ("diff --by kernal x y", "kernel"), ("convert --format pporf -o y x", "pprof"),
    ("record --with pjtr true", "pjrt"), ("compat draw-swimlane", "draw-swim-lane"), ("doctor --on locl", "local")])
def test_a_mistyped_word_gets_a_suggestion(sonde, line, meant):
    assert f"did you mean '{meant}'?" in sonde.run(*line.split(), status=2).stderr


def test_a_file_in_place_of_a_command(sonde):
    sonde.write("trace.json", "[]")
    assert "sonde report trace.json" in sonde.run("trace.json", status=2).stderr


@pytest.mark.system
def test_the_man_page_holds_all_that_the_help_does(sonde):
    page = sonde.write("sonde.1", sonde.run("help", "--man").stdout)
    shown = subprocess.run(["man", "--warnings=w", "-l", page], capture_output=True, text=True, check=True,
                           env={"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "MANWIDTH": "80"})
    assert shown.stderr == ""
    words = " ".join(shown.stdout.split())
    for text in helps(sonde).values():
        for line in re.findall(r"^  (.*)", text, re.M):
            assert " ".join(line.split()) in words
    name = subprocess.run(["lexgrog", page], capture_output=True, text=True, check=True).stdout
    assert "sonde - record profiles" in name


def test_every_option_is_offered(sonde):
    for name, text in helps(sonde).items():
        offered = re.findall(r"^--[\w-]+", sonde.run("help", "--complete", "--", name, "--").stdout, re.M)
        assert offered == re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M) + ["--help"]


# What is typed before a tab, and what the line then gains.
TYPED = {
    "rep": "ort ", "--vers": "ion ", "help summ": "arize ",
    "report --fail": "-on-leak ", "report -r crit": "ical-path ",
    "report -r hot,sli": "ces ", "report --report=hot,sli": "ces ", "report -rsli": "ces ",
    "report -r hot --by mo": "dule ", "report -r memory --by si": "te ", "report -r leaks --by mo": "",
    "diff -r wo": "rk ", "diff -r work --by ker": "nel ", "report --format m": "arkdown ",
    "convert --format pp": "rof ", "view --input-format xs": "pace ", "report --side d": "evice ",
    "record --with perf,pj": "rt ", "record --on ss": "h://", "record --on ssh:": "//",
    "compat dr": "aw-swim-lane ", "report --nonsense tra": "ce.json ", "report --kallsyms=tra": "ce.json ",
    "report --top tra": "", "report two\\ w": "ords.json ", "stop t": "aken/", "record -- sha256s": "um ",
    "record cat --wi": "", "record -- cat tra": "ce.json ",
}
# Control-T prints the line and clears it.
SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source ./_sonde\n"
             r"""bind -x '"\C-t": printf "<%s>\n" "$READLINE_LINE"; READLINE_LINE='""" "\n"),
    "zsh": (["zsh", "-f", "-i"], "fpath+=($PWD); autoload compinit; compinit -uD\n"
            r"""show() { printf "<%s>\n" "$BUFFER"; BUFFER= }; zle -N show; bindkey -e '^T' show""" "\n"),
}


@pytest.mark.parametrize("shell", ["bash", pytest.param("zsh", marks=pytest.mark.system)])
def test_completion_at_a_terminal(sonde, shell):
    for name in "trace.json", "two words.json", "taken/manifest.json":
        sonde.write(name, "")
    sonde.write("_sonde", sonde.run("help", "--completion", shell).stdout)
    command, setup = SHELLS[shell]
    ours, theirs = pty.openpty()
    environment = {"PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}", "TERM": "dumb", "HOME": str(sonde.folder)}
    process = subprocess.Popen(["setsid", "--ctty", *command], stdin=theirs, stdout=theirs, stderr=theirs,
                               cwd=sonde.folder, env=environment)

    def answer_to(keys):
        os.write(ours, keys.encode())
        seen = b""
        while not (found := re.search(rb"<(sonde [^<>\n]*)>\r?\n", seen)):
            assert select.select([ours], [], [], 20)[0], seen
            seen += os.read(ours, 4096)
        return found[1].decode()

    try:
        answer_to(setup + "printf '<%s ready>\\n' sonde\n")
        completed = {typed: answer_to(f"sonde {typed}\t\x14") for typed in TYPED}
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    assert completed == {typed: f"sonde {typed}{gained}" for typed, gained in TYPED.items()}


def test_each_key_is_offered_once(sonde):
    keys = sonde.run("report", "--by", "nonsense", "x", status=2).stderr.partition("choose from: ")[2].split(", ")
    assert keys.count("site") == 1


@pytest.mark.parametrize("option", ["--count", "--metric=host"])
def test_an_option_that_the_format_would_ignore_is_refused(sonde, option):
    assert "does not apply" in sonde.run("convert", option, "-o", "out.pftrace", "x", status=2).stderr
