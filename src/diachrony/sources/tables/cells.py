"""The apostrophe that keeps a spreadsheet from running text as a formula."""

import re

# Text that starts with such an apostrophe of its own gets one more, so that taking one away is always right.
RUNS_AS_FORMULA = r"^'*\s*[=+\-@]"
IS_NUMBER = r"^[+-]?[\d.]*$"


def from_cell(text: str) -> str:
    """The text without the apostrophe that was put before it."""
    is_guarded = text.startswith("'") and re.match(RUNS_AS_FORMULA, text) and not re.fullmatch(IS_NUMBER, text[1:])
    return text[1:] if is_guarded else text
