"""Numbers and lists as sentences have them."""

from collections.abc import Iterable


def plural(n: int, noun: str) -> str:
    return f"1 {noun}" if n == 1 else f"{n:,} {noun}s"


def listed(items: Iterable[object], most: int | None = None, conjunction: str = "and") -> str:
    """`a, b and c`, or `a, b and 7 more` beyond `most`."""
    texts = [str(item) for item in items]
    if most is not None and len(texts) > most:
        texts = [*texts[:most], f"{len(texts) - most:,} more"]
    return f"{', '.join(texts[:-1])} {conjunction} {texts[-1]}" if len(texts) > 1 else "".join(texts)


def quoted(words: Iterable[object], conjunction: str = "and") -> str:
    return listed((f"“{word}”" for word in words), conjunction=conjunction)


def probability(value: float | None, letter: str = "p") -> str:
    if value is None:
        return "not tested"
    if value < 0.001:
        return f"{letter}\N{NBSP}<\N{NBSP}.001"
    return f"{letter}\N{NBSP}=\N{NBSP}" + f"{value:.{3 if value < 0.1 else 2}f}".removeprefix("0")


def number(value: float) -> str:
    """Three significant digits, without an exponent where one can be avoided."""
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def per_million(rate: float) -> str:
    return f"{number(rate)} per million"


def percent(share: float) -> str:
    """Whole numbers from 10% on, and two significant digits below."""
    return f"{share:.0%}" if abs(share) >= 0.095 else f"{float(f'{100 * share:.2g}'):f}".rstrip("0").rstrip(".") + "%"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
