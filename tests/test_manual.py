"""The manual: its guides are followed step by step, and its links, commands and flags are checked."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import kpe_core
from kpe_core import cli
from kpe_core.cli import download
from kpe_core.documents.corpora import downloads
from kpe_core.encoders import hub

ROOT = Path(__file__).parent.parent
GUIDES = sorted(ROOT.glob("docs/guides/*.md"))
REFERENCE = sorted(ROOT.glob("docs/reference/*.md"))
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("checkpoints/*/README.md")])
# Another processor rounds differently, which changes digits and can swap a phrase or a theme's name.
SHARE_OF_WORDS_PRINTED = 0.85


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def code_blocks(page):
    """Each fenced block's language and content."""
    return [(token.info, token.content) for token in tokens_of(page) if token.type == "fence"]


def command_lines(block):
    return block.replace("\\\n", " ").splitlines()


def words_of(text):
    return re.findall(r"[^\W\d_]{2,}", text)


def flags_of(command):
    [commands] = cli._parser([command])._subparsers._group_actions
    return set(commands.choices[command]._option_string_actions) - {"-h", "--help"}


@pytest.fixture
def run_block(kpe, capsys, tmp_path, monkeypatch):
    """Run a block of a guide in an empty folder and home, and return what it prints.

    ``kpe`` runs in this process, so that the models load once. ``kpe app`` stops where it would become the server, and
    ``kpe download`` where it would fetch, since other tests cover those.
    """
    home, folder = tmp_path / "home", tmp_path / "folder"
    (home / "cache").mkdir(parents=True)
    (home / "cache" / "encoders").symlink_to(Path(os.environ["KPE_HOME"], "cache", "encoders"))
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("KPE_HOME", str(home))
    monkeypatch.setenv("LAB", str(ROOT))
    monkeypatch.setattr(os, "execve", lambda *_: 0)

    def run_download(arguments, real=download.run):
        with monkeypatch.context() as patch:
            patch.setattr(hub, "fetch", lambda name, revision: hub.REVISIONS[name])
            patch.setattr(downloads, "fetch", lambda names: names)
            real(arguments)

    monkeypatch.setattr(download, "run", run_download)

    def run_line(line):
        program, *arguments = shlex.split(line, comments=True)
        if program != "kpe":
            return subprocess.run(line, shell=True, check=True, capture_output=True, encoding="utf-8").stdout
        status, output, errors = kpe(*arguments)
        assert status == 0, f"{line}\n{errors}"
        return output

    def run(language, code):
        if language == "python":
            exec(code, {})
            return capsys.readouterr().out
        assert language == "sh"
        return "".join(map(run_line, command_lines(code)))

    return run


@pytest.mark.slow
@pytest.mark.parametrize("guide", GUIDES, ids=page_name)
def test_a_guide_s_steps_run_and_print_what_it_shows(guide, run_block):
    blocks = code_blocks(guide)
    assert {"sh", "text"} <= {language for language, _ in blocks}
    printed = ""
    for language, content in blocks:
        if language != "text":
            printed = run_block(language, content)
            continue
        shown = words_of(content)
        missing = [word for word in shown if word not in words_of(printed)]
        assert len(missing) <= (1 - SHARE_OF_WORDS_PRINTED) * len(shown), f"It now prints:\n{printed}"


def test_the_readme_s_example_prints_what_stands_beneath_it(run_block, monkeypatch):
    monkeypatch.setenv("KPE_PRECISION", "float32")  # The same on every processor.
    blocks = dict(code_blocks(ROOT / "README.md"))
    printed, shown = (
        {phrase: int(percent) for percent, phrase in re.findall(r"^ *(\d+)% (.+)$", text, re.MULTILINE)}
        for text in (run_block("python", blocks["python"]), blocks["text"])
    )
    assert len(shown) == 5
    assert list(printed) == list(shown)
    assert printed == pytest.approx(shown, abs=1)


def test_make_knows_the_readme_s_commands():
    """A dry run, since one command serves the app and the other runs these tests."""
    lines = command_lines(dict(code_blocks(ROOT / "README.md"))["sh"])
    plans = [
        subprocess.check_output([*shlex.split(line, comments=True), "--dry-run"], cwd=ROOT, text=True) for line in lines
    ]
    assert "kpe app" in plans[0] and "pytest" in plans[1]


def links_of(page):
    for token in tokens_of(page):
        if token.type == "html_block":
            yield from re.findall(r'(?:src|href)="([^"]+)"', token.content)
        for child in token.children or []:
            if child.type in ("link_open", "image"):
                yield child.attrs.get("href") or child.attrs["src"]


def anchors_of(page):
    """The anchors that GitHub gives the headings."""
    tokens = tokens_of(page)
    headings = [tokens[number + 1].content for number, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading_and_every_page_is_linked():
    broken, linked = [], set()
    for page in PAGES:
        for link in links_of(page):
            if link.startswith("https://"):
                continue
            path, _, anchor = link.partition("#")
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page_name(page)}: {link}")
            if target != page:
                linked.add(target)
    assert broken == []
    assert {path for path in ROOT.glob("docs/**/*.*") if path not in linked} == set()


def test_the_pages_that_code_names_exist():
    patterns = ("kpe_core/**/*.py", "benchmarks/*.py", "scripts/*.py", "notebooks/*.ipynb")
    texts = [path.read_text(encoding="utf-8") for pattern in patterns for path in ROOT.glob(pattern)]
    named = {name for text in texts for name in re.findall(r"\bdocs/[\w/-]+\.(?:md|png)", text)}
    assert named
    assert {name for name in named if not (ROOT / name).exists()} == set()


def test_every_command_in_the_manual_uses_flags_that_it_has():
    scripts = [content for page in PAGES for language, content in code_blocks(page) if language == "sh"]
    commands = [
        shlex.split(line, comments=True)
        for script in scripts
        for line in command_lines(script)
        if line.startswith("kpe ")
    ]
    assert len(commands) > 30
    flags = {name: flags_of(name) for name in cli._COMMANDS}
    unknown = [
        (name, word)
        for _, name, *words in commands
        for word in words
        if word.startswith("--") and word not in flags[name]
    ]
    assert unknown == []


def test_the_reference_has_every_command_flag_and_public_name():
    """Training's many settings are left to its help."""
    reference = " ".join(page.read_text(encoding="utf-8") for page in REFERENCE)
    flags = {flag for name in cli._COMMANDS if name != "train" for flag in flags_of(name)}
    names = {*flags, *(f"kpe {name}" for name in cli._COMMANDS), *kpe_core.__all__}
    assert {name for name in names if not re.search(rf"{name}(?![\w-])", reference)} == set()
