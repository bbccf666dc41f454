"""What makes a function a verb: a full signature with help, the cores to run on, and a record of each call."""

import inspect
from collections.abc import Callable
from functools import wraps
from inspect import Parameter
from typing import Any, get_args

from diachrony.api import sense_queries
from diachrony.api.calls import VERBS, Call, recorded
from diachrony.api.options import HELP
lazy from diachrony.api.results import Result
lazy from diachrony.corpus import executor


def verb[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """The function's last parameter is `**shared: Unpack[...]`. Its signature and help get those options by name."""
    *own, last = inspect.signature(function).parameters.values()
    shared: dict[str, Any] = get_args(last.annotation)[0].__annotations__
    added = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind) for name, kind in shared.items()]
    signature = inspect.signature(function).replace(parameters=[*own, *added])

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> R:
        bound = signature.bind(*arguments, **options)
        bound.apply_defaults()
        given = bound.arguments
        with executor.using(given["workers"], given["scheduler"]):
            if "corpus" in given:
                sense_queries.prepare(given)
            outcome = function(*arguments, **options)
        if isinstance(outcome, Result) and "corpus" in given:
            own_options = {name: value for name, value in given.items() if name not in shared}
            chosen = {"corpus": outcome.corpus, **outcome.corpus.selection}
            outcome.call = Call(function.__name__, recorded({**own_options, **chosen}))
            if "out" in given:
                outcome.save(given["out"])
        return outcome

    text = inspect.getdoc(function) or ""
    if "\nParameters\n" not in text:
        text += "\n\nParameters\n----------"
    undocumented = [name for name in signature.parameters if f"\n{name}\n" not in text]
    call.__doc__ = text + "".join(f"\n{name}\n    {HELP[name]}" for name in undocumented)
    call.__signature__ = signature  # type: ignore[attr-defined]
    VERBS[function.__name__] = call
    return call
