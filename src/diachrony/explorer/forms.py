"""The boxes above a page. Every option of a verb has one, and what is typed there becomes that option."""

import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from diachrony.api.calls import VERBS, defaults_of
from diachrony.api.options import Files, Shared, Texts
from diachrony.errors import DiachronyError
from diachrony.explorer.address import Address
from diachrony.wording import capitalised

METADATA = "metadata"
# Options that write, that the pages set themselves, or that are given when the explorer starts.
_WITHOUT_A_BOX = {"labels", "name", "corrections", "export", "limit", "skip", "workers", "scheduler", "topic_model"}


@dataclass(frozen=True)
class Field:
    """A text box, or with `choices` a list whose first entry is the default. `METADATA` lists the corpus's fields.

    A box that `is_focus` picks something out of a result, such as a word. It is emptied when the result changes.
    """

    name: str
    label: str
    hint: str = ""
    choices: Mapping[str, str] | str | None = None
    size: int = 8
    is_focus: bool = False
    help: str = ""

    @property
    def default(self) -> str:
        return next(iter(self.choices)) if isinstance(self.choices, Mapping) else ""


PERIOD, BY = Field("period", "Period", "auto", size=5), Field("by", "By", choices=METADATA)
FROM, TO, WHERE = Field("from", "From", size=5), Field("to", "To", size=5), Field("where", "Where", "all", size=14)
ADJUST = Field("adjust", "Hold the mix of", choices=METADATA)


@cache
def fields_of(verb: str) -> tuple[Field, ...]:
    """A box for each of a verb's own options, with its help."""
    helps = dict(re.findall(r"^(\w+)\n    (.*)", VERBS[verb].__doc__ or "", re.MULTILINE))
    fields = []
    for name, parameter in inspect.signature(VERBS[verb]).parameters.items():
        is_selection = name in Shared.__annotations__ and verb != "study"
        if parameter.kind != parameter.KEYWORD_ONLY or name in _WITHOUT_A_BOX or is_selection:
            continue
        choices = {bool: _yes_or_no(parameter.default), bool | None: {"": "–", "yes": "yes", "no": "no"}}
        hint = "" if parameter.default in (None, ()) else str(parameter.default)
        label = capitalised(name.replace("_", " "))
        fields.append(Field(name, label, hint, choices.get(parameter.annotation), help=helps[name]))
    return tuple(fields)


def _yes_or_no(default: Any) -> dict[str, str]:
    return {each: each for each in (("yes", "no") if default else ("no", "yes"))}


def options_in(address: Address, verb: str) -> dict[str, Any]:
    """Those of an address's parameters that are options of a verb, as the verb takes them."""
    parameters = inspect.signature(VERBS[verb]).parameters
    names = [field.name for field in fields_of(verb) if field.name in address.parameters]
    return {name: _typed(address, name, parameters[name].annotation) for name in names}


def _typed(address: Address, name: str, kind: Any) -> Any:
    if kind in (int, int | None):
        return address.number(name, 0)
    if kind in (bool, bool | None):
        return address.get(name) == "yes"
    if kind in (Texts, Files):
        return address.listed(name)
    if kind is float:
        try:
            return float(address.get(name))
        except ValueError:
            raise DiachronyError(f"--{name} needs a number, and “{address.get(name)}” is none.") from None
    return address.get(name)


def takes(verb: str, option: str) -> bool:
    return option in defaults_of(verb)


def submitted(address: Address, before: Mapping[str, str], fields: Iterable[Field]) -> Address:
    """The state that a form asks for, which was filled in on a page with the parameters `before`."""
    boxes = {field.name: field for field in fields}
    altered = {
        name for name, field in boxes.items() if address.get(name, field.default) != before.get(name, field.default)
    }
    dropped = {name for name, field in boxes.items() if address.get(name) == field.default}
    if any(not boxes[name].is_focus for name in altered):
        dropped |= {name for name, field in boxes.items() if field.is_focus and name not in altered}
    return address.changed(**dict.fromkeys(dropped))
