"""Modern text as an old printer and a poor scanner might have left it."""

import re

_SPELLINGS = [
    (r"ed$", "'d"), (r"ic$", "ick"), (r"al$", "all"), (r"ful$", "full"), (r"y$", "ie"), (r"or$", "our"),
    (r"(?<=[nmkdlt])$", "e"), (r"^u", "v"), (r"(?<=[aeio])v", "u"), (r"ete$", "eat"), (r"^en", "in"),
    (r"ee", "ea"), (r"ize", "ise"), (r"ct(?=ion)", "x"), (r"(?<=[a-z]{2})s$", "es"), (r"ess$", "esse"),
]  # fmt: skip
_MISREADINGS = [
    ("e", "c"), ("c", "e"), ("h", "b"), ("h", "li"), ("l", "1"), ("i", "l"), ("m", "rn"), ("n", "u"), ("u", "n"),
    ("o", "0"), ("t", "l"), ("a", "s"), ("w", "vv"), (r"(?<=\w\w)(?=\w\w)", " "), (r"(?<=\w\w)(?=\w\w)", "- "),
]  # fmt: skip
# The most of the words that each kind of change may touch.
_MOST = {"spelling": 0.4, "long s": 1.0, "misreading": 0.15, "capitals": 0.4}
_WORD = re.compile(r"[A-Za-z]{3,}")


def _changed(word, rules, random):
    """By the first of a few random rules that fits."""
    for pattern, replacement in random.sample(rules, 5):
        if (changed := re.sub(pattern, replacement, word, count=1)) != word:
            return changed
    return word


def aged(parts, random):
    """The parts of one sentence, all by one printer and one scanner."""
    rates = {name: random.choice([0, most * random.random()]) for name, most in _MOST.items()}

    def age(match):
        word = match[0]
        if random.random() < rates["spelling"]:
            word = _changed(word, _SPELLINGS, random)
        if random.random() < rates["long s"]:
            word = word[:-1].replace("s", "f") + word[-1]
        if random.random() < rates["misreading"]:
            word = _changed(word, _MISREADINGS, random)
        return word.capitalize() if random.random() < rates["capitals"] else word

    parts = [_WORD.sub(age, part) for part in parts]
    return [re.sub(r"([,.;:?!])", r" \1", part) for part in parts] if random.random() < 0.3 else parts
