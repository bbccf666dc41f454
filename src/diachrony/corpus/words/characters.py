"""The characters that words are made of, as classes that both `regex` and Polars read."""

from diachrony.folding import APOSTROPHES, INVISIBLE, SHAPING

UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]&&[\p{L}\p{M}\p{Nl}]]"
RAISED_LETTER = "[ʰ-ʸˡ-ˣᵃ-ᵛᶜᶠᶻⁱⁿ]"
LETTER_OR_DIGIT = rf"[[\p{{L}}\p{{Nd}}\p{{Nl}}₀-₉]--{UNSPACED}--[{APOSTROPHES}]]"
MARK = rf"[[\p{{M}}{INVISIBLE}{SHAPING}]--{UNSPACED}]"
# What carries on the word of the letter before it.
RUNS_ON = f"[[{LETTER_OR_DIGIT}{MARK}]--{RAISED_LETTER}]"
