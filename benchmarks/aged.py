"""Modern text as old printers and poor scanners would have left it. The tests use this too."""

import re

_SPELLINGS = [
    (r"(?<=[a-z]{2}[^eitd])ed$", "'d"), (r"ic$", "ick"), (r"(?<=[a-z]{3})al$", "all"), (r"ful$", "full"),
    (r"(?<=[a-z]{2}[^aeo])y$", "ie"), (r"(?<=[a-z]{3})or$", "our"), (r"(?<=[a-z]{3}[nmkd])$", "e"),
    (r"(?<=[aeio])v(?=e)", "u"), (r"ete$", "eat"), (r"^en(?=[cgfrt])", "in"), (r"^show", "shew"), (r"ness$", "nesse"),
    (r"tion$", "cion"), (r"(?<=[a-z]{2})ance$", "aunce"), (r"^u(?=[np])", "v"),
]  # fmt: skip
_MISREADINGS = [
    ("e", "c"), ("c", "e"), ("h", "b"), ("h", "li"), ("l", "1"), ("i", "l"), ("m", "rn"), ("n", "u"), ("u", "n"),
    ("n", "rl"), ("u", "tl"), ("a", "s"), (r"(?<=\w\w\w)(?=\w\w\w)", " "),
]  # fmt: skip
_WORD = re.compile(r"\b[a-z]{2,}\b(?!['’])")


def respelled(text, random):
    """Four in five of the words that have an old spelling get it."""

    def old(match):
        word = match[0]
        for pattern, replacement in _SPELLINGS if random.random() < 0.8 else ():
            word = re.sub(pattern, replacement, word)
        return word

    return _WORD.sub(old, text)


def misread(text, random):
    """Nine in ten long s are read as f, 4% of the words get another error, and one space in 300 is lost."""

    def scanned(match):
        word = re.sub(r"s(?=.)", lambda _: "f" if random.random() < 0.9 else "s", match[0])
        fitting = [rule for rule in _MISREADINGS if re.search(rule[0], word)] if random.random() < 0.04 else []
        return re.sub(*fitting[random.integers(len(fitting))], word, count=1) if fitting else word

    return re.sub(r"(?<=[a-z]) (?=[a-z])", lambda _: " " * (random.random() > 1 / 300), _WORD.sub(scanned, text))


def capitalised(text, noun_starts, random):
    """Nine in ten of the nouns, which start at these characters, get a capital."""
    letters = list(text)
    for start in noun_starts:
        if random.random() < 0.9:
            letters[start] = letters[start].upper()
    return "".join(letters)
