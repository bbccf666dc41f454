"""Made-up papers. In 1780 phlogiston gives way to oxygen, and "current" moves from water to wires."""

import numpy as np
import polars as pl

ENCODER = "google/bert_uncased_L-2_H-128_A-2"
CHANGE = 1780
SUBJECTS = {
    "sky": "star moon planet comet telescope orbit eclipse meridian horizon satellite zenith transit".split(),
    "body": "blood heart nerve muscle artery fever wound patient bone stomach lung vein".split(),
    "salts": "acid salt vapour metal crystal flask furnace solution sulphur mercury lime copper".split(),
}
VERBS = "observed measured described examined compared noticed".split()
CURRENTS = (
    ["The current of the river carried the boat to the sea.", "The strong current has reached the shore at high tide."],
    [
        "The electric current passed through the wire to the battery.",
        "A weak current from the battery moved the needle.",
    ],
)


def paper(random, subject, late, n_sentences):
    def noun():
        return random.choice(SUBJECTS[subject])

    sentences = [
        f"We {random.choice(VERBS)} the {noun()} and the {noun()} near a {noun()}." for _ in range(n_sentences)
    ]
    sentences += [
        f"The {'oxygen' if late else 'phlogiston'} was {random.choice(VERBS)} with the {noun()}." for _ in range(2)
    ]
    sentences += [sentence.replace(".", f" by the {noun()}.") for sentence in CURRENTS[late]]
    return " ".join(random.permutation(sentences))


def papers(seed=0, a_year=3, changing=True):
    """Every period has the same mix of subjects, and without `changing` of early and late papers too."""
    random, rows = np.random.default_rng(seed), []
    for year in range(1750, 1810):
        for number in range(a_year):
            subject = list(SUBJECTS)[(year + number) % 3]
            late = int(year >= CHANGE if changing else (year + number // 2) % 2)
            text = paper(random, subject, late, int(random.integers(8, 25)))
            rows.append(
                (
                    f"{year}-{number}",
                    year,
                    f"On the {subject}",
                    f"Author {random.integers(12)}",
                    "AB"[number % 2],
                    subject,
                    text,
                )
            )
    return pl.DataFrame(rows, ["id", "year", "title", "author", "journal", "subject", "text"], orient="row")


def swapped(first, second, a_year):
    """Papers in which two words change places from 1780 on."""
    swap = pl.col("text").str.replace_many({first: second, second: first})
    return papers(0, a_year).with_columns(text=pl.when(pl.col("year") >= CHANGE).then(swap).otherwise("text"))
