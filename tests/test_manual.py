"""The manual names only what exists, and every setting."""

import re
import shlex
from dataclasses import fields

import pytest
from typer.main import get_command

from manual import ROOT, blocks, page
from penwatch.cli.main import app
from penwatch.cli.settings_sources import load_settings
from penwatch.runtime.settings import Settings

PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for path, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = path.parent / (name or path.name)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{path.name}: {name}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert [p.name for p in ROOT.glob("docs/*.md") if f"(docs/{p.name})" not in readme] == []


def test_every_command_that_is_shown_exists_with_its_options():
    program, unknown = get_command(app), []
    shown = "".join(block for text in PAGES.values() for block in blocks(text, "sh|console"))
    lines = re.findall(
        r"^(?:\$ )?(?:\w+=\S+ )*(?:\.venv/bin/)?penwatch ([^|\n]*)",
        shown.replace("\\\n", " "),
        re.MULTILINE,
    )
    for line in lines:
        command, words = program, shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            if command.name == "evaluate" and words[0] not in command.commands:
                words.insert(0, "detector")
            command = command.commands[words.pop(0)]
        options = {name for each in command.params for name in each.opts + each.secondary_opts}
        unknown += [(line, w) for w in words if w.startswith("--") and w not in options]
    assert len(lines) > 30
    assert unknown == []


@pytest.mark.parametrize("setting", fields(Settings), ids=lambda setting: setting.name)
def test_every_setting_is_listed_with_its_default(setting):
    (row,) = re.findall(
        rf"^\|[^|]*`{setting.name}`[^|]*\|([^|]*)", page("serving.md"), re.MULTILINE
    )
    assert not setting.default or str(setting.default) in re.split(r"[`, ]", row)


def test_the_settings_file_that_is_shown_is_read(tmp_path):
    (text,) = blocks(page("serving.md"), "yaml")
    (file := tmp_path / "centre.yaml").write_text(text)
    settings = load_settings({}, file, {})
    assert (settings.tls_cert, settings.evidence_days) == (tmp_path / "tls/server.crt", 14)
