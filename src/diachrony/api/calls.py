"""The record of a call of a verb, from which it can be shown and repeated."""

import inspect
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter
from typing import Any

from diachrony.api.options import FLAGS, Time

VERBS: dict[str, Callable[..., Any]] = {}
EXCLUDED = "excluded.csv"


@dataclass(frozen=True)
class Call:
    """A verb with all its arguments, defaults included."""

    verb: str
    arguments: dict[str, Any]

    def _given(self) -> list[tuple[Parameter, Any]]:
        parameters = inspect.signature(VERBS[self.verb]).parameters.values()
        pairs = [(each, self.arguments[each.name]) for each in parameters if each.name in self.arguments]
        return [(each, value) for each, value in pairs if value != each.default and value not in (None, [])]

    @property
    def options(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        return {each.name: value for each, value in self._given() if each.kind == Parameter.KEYWORD_ONLY}

    @property
    def command(self) -> str:
        words = ["diachrony", self.verb]
        for parameter, value in self._given():
            flag = FLAGS.get(parameter.name, "--" + parameter.name.replace("_", "-"))
            values = [str(each) for each in value] if isinstance(value, list) else [str(value)]
            if parameter.kind != Parameter.KEYWORD_ONLY:
                words += values
            elif isinstance(value, bool):
                words.append(flag if value else flag.replace("--", "--no-", 1))
            elif parameter.name == "exclude" and isinstance(value, list):
                words += [flag, EXCLUDED]
            else:
                joined = [",".join(values)] if parameter.annotation == Time else values
                words += [
                    word for each in joined for word in ([f"{flag}={each}"] if each.startswith("-") else [flag, each])
                ]
        return shlex.join(words)

    @property
    def python(self) -> str:
        parts: list[str] = []
        for parameter, value in self._given():
            if parameter.kind == Parameter.VAR_POSITIONAL:
                parts += map(repr, value)
            else:
                parts.append(f"{parameter.name}={value!r}" if parameter.kind == Parameter.KEYWORD_ONLY else repr(value))
        return f"import diachrony as dy\nresult = dy.{self.verb}({', '.join(parts)})"

    def with_arguments(self, **changes: Any) -> Call:
        return Call(self.verb, {**self.arguments, **changes})

    def run(self, **changes: Any) -> Any:
        positional, options = [], {**self.arguments, **changes}
        for parameter in inspect.signature(VERBS[self.verb]).parameters.values():
            if parameter.kind == Parameter.VAR_POSITIONAL:
                positional += options.pop(parameter.name)
            elif parameter.kind != Parameter.KEYWORD_ONLY:
                positional.append(options.pop(parameter.name))
        return VERBS[self.verb](*positional, **options)


def defaults_of(name: str) -> dict[str, Any]:
    return {each.name: each.default for each in inspect.signature(VERBS[name]).parameters.values()}


def _plain(value: Any) -> Any:
    """A value as JSON can hold it."""
    if isinstance(value, list | tuple | range):
        return [_plain(each) for each in value]
    if isinstance(value, bool | int | float | str | None):
        return value
    if hasattr(value, "store"):
        return str(value.path)
    return "<frame>" if hasattr(value, "columns") else value.tolist() if hasattr(value, "tolist") else str(value)


def recorded(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: _plain(value) for name, value in arguments.items()}
