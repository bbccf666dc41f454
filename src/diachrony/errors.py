"""The exceptions that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class DiachronyError(Exception):
    """Bad input or an impossible request. The message gives the value, the rule and the fix."""


class TooLittleData(DiachronyError):
    """The request is sound, but these documents cannot support it."""


def require_unchanged(present: str | None, seen: str, typed: str) -> None:
    """Refuse to save what was `typed` over what the user has saved elsewhere since it was `seen`."""
    if present and present not in (seen, typed):
        raise DiachronyError(
            f"“{present}” was saved here since this page was drawn, so nothing was changed. Reload the page to see "
            "it. What you typed stays in its box."
        )


def did_you_mean(value: str, known: Iterable[str]) -> str:
    """A sentence, with a space before it, that names near spellings of `value`. Empty if there are none."""
    near = get_close_matches(value, list(known), n=5, cutoff=0.7)
    return f" Near spellings: {', '.join(near)}." if near else ""
