"""Make a subcommand of each verb, from its signature and docstring."""

import inspect
from collections.abc import Callable
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

import cyclopts

from diachrony.api.calls import VERBS
from diachrony.api.options import FLAGS, Files, Selecting, Texts
from diachrony.version import __version__
lazy from diachrony.api.results import check_output
lazy from diachrony.cli.printing import show

_ORDER = (
    "demo study ingest info spellings concordance frequency collocates divergence compare style entropy senses term "
    "adapt topics vectors scan explore export repeat"
)
_TYPES: dict[Any, Any] = {
    bool: bool,
    bool | None: bool | None,
    int: int,
    int | None: int | None,
    float: float,
    Texts: list[str],
    Files: list[Path],
}
_OUT = "A folder for every table as CSV, the figures as SVG, a page that shows them, and run.json."
_SELECTING = cyclopts.Group("Choosing documents", sort_key=2)


def _for_command(parameter: Parameter) -> Parameter:
    """Whatever is not a number or a switch is passed on as it was typed, and the library reads it."""
    kind = str if parameter.kind == Parameter.VAR_POSITIONAL else _TYPES.get(parameter.annotation, str)
    if parameter.default is None or parameter.default == ():
        kind, parameter = kind | None, parameter.replace(default=None)
    settings: dict[str, Any] = {
        "name": FLAGS.get(parameter.name),
        "show_default": parameter.default not in (None, (), False),
    }
    if parameter.default is not True and kind != bool | None:
        settings["negative"] = ()
    if parameter.name in Selecting.__annotations__:
        settings["group"] = _SELECTING
    place = Parameter.POSITIONAL_ONLY if parameter.kind == Parameter.POSITIONAL_OR_KEYWORD else parameter.kind
    return parameter.replace(kind=place, annotation=Annotated[kind, cyclopts.Parameter(**settings)])


def _command(verb: Callable[..., Any]) -> Callable[..., None]:
    parameters = [_for_command(each) for each in inspect.signature(verb).parameters.values()]
    saves = not any(each.name in ("out", "port") for each in parameters)
    if saves:
        kind = Annotated[str | None, cyclopts.Parameter(help=_OUT)]
        parameters.append(Parameter("out", Parameter.KEYWORD_ONLY, default=None, annotation=kind))

    def command(*arguments: Any, **options: Any) -> None:
        out = options.pop("out", None) if saves else None
        if out:
            check_output(Path(out).expanduser(), verb.__name__)
        outcome = verb(*arguments, **options)
        show(outcome)
        if out:
            show(outcome.save(out))

    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__name__, command.__doc__ = verb.__name__, verb.__doc__
    return command


def application(wanted: str) -> cyclopts.App:
    """Only the `wanted` subcommand gets its options. Working out all of them would make `--help` slow."""
    app = cyclopts.App(
        name="diachrony",
        help="Study how words, concepts and style change in dated text. Start with: diachrony demo",
        help_format="plaintext",
        version=__version__,
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for place, name in enumerate(name for name in _ORDER.split() if name in VERBS):
        summary = (VERBS[name].__doc__ or "").splitlines()[0]
        app.command(_command(VERBS[name]) if name == wanted else lambda: None, name=name, help=summary, sort_key=place)
    return app
