"""The pages of the manual, and the examples in them."""

import re
import shlex
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
PAGES = sorted(
    path.relative_to(CHECKOUT).as_posix()
    for pattern in ("*.md", "docs/**/*.md", "crowdvoice/**/README.md")
    for path in CHECKOUT.glob(pattern)
)
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)


def text_of(page):
    return (CHECKOUT / page).read_text(encoding="utf-8")


def prose_of(page):
    return _BLOCK.sub("", text_of(page))


def blocks(page):
    """Each block's language and content. Of a session at the console, only the commands."""
    for language, block in _BLOCK.findall(text_of(page)):
        if language == "console":
            yield "sh", "\n".join(re.findall(r"^\$ (.*)", block, re.M))
        else:
            yield language, block


def commands(block):
    return [words for line in block.splitlines() if (words := shlex.split(line, comments=True))]


def crowdvoice_commands(page):
    in_shell = (commands(block) for language, block in blocks(page) if language == "sh")
    return [words for block in in_shell for words in block if words[0] == "crowdvoice"]
