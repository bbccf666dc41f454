"""The library's messages name options and commands. On a page they name its boxes, and link to its views."""

import re
from collections.abc import Sequence

from markupsafe import Markup

from diachrony.explorer.address import Address
from diachrony.explorer.forms import Field
from diachrony.report import cells

# Advice that has no box, and what a page says in its place.
_REWORDED = {
    r" After another model, add --topic-model \w+\.": "",
    r"^Name a sense with --name.*": "Name, merge or split them under “Correct the senses”, below.",
    r"^--topic-model '\w+'": "This address's topic model",
    r"Name one with: senses --name 1=NAME": "Name one under `senses`.",
    r"\. Make a corpus with: .*": ".",
    r"Take them all with --all-usages": "To take them all, set --all-usages to yes",
    r"Give --ocr\b": "Set --ocr to yes",
    r"give --ocr\b": "set --ocr to yes",
    r"give a table with --metadata": "type the date under “Type dates, authors and titles”",
}
_VIEWS = {
    "concordance": ("Search", "search", {"show": "concordance"}),
    "frequency": ("Search", "search", {}),
    "senses": ("Senses", "senses", {}),
    "spellings": ("Spellings", "spellings", {}),
    "topics": ("Topics", "topics", {}),
}
_FLAG = re.compile(r"(?<![^\s(>])--(?:no-)?([a-z][a-z_-]*[a-z])")
_COMMAND = re.compile(rf"`(?:diachrony )?({'|'.join(_VIEWS)})`")


def _reworded(text: str) -> str:
    for pattern, replacement in _REWORDED.items():
        text = re.sub(pattern, replacement, text)
    return text


def linked(text: str, address: Address, boxes: Sequence[Field], is_elsewhere: bool) -> Markup:
    """A message as HTML. The `boxes` are on the page at `address`, which `is_elsewhere` or is the one with the message.

    An option without a box stays as it is, since it may be the user's own text.
    """
    labels = {each.name: each.label for each in boxes}

    def box(match: re.Match[str]) -> str:
        name = match[1].replace("-", "_")
        if name not in labels:
            return match[0]
        return Markup('<a class="box" href="{}#box-{}">{}</a>').format(
            address if is_elsewhere else "", name, labels[name]
        )

    def view(match: re.Match[str]) -> str:
        title, name, parameters = _VIEWS[match[1]]
        return Markup('<a href="{}">{}</a>').format(address.elsewhere(name, q=address.get("q"), **parameters), title)

    return Markup(_COMMAND.sub(view, _FLAG.sub(box, str(cells.finding(_reworded(text))))))


def plain(text: str) -> str:
    """A sentence for a reader who has neither the page nor the terminal."""
    return _FLAG.sub(lambda match: match[1].replace("-", " "), _COMMAND.sub(r"\1", text))
