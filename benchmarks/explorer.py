"""How long the explorer takes to answer: `explorer.py CORPUS [VIEW ...]`, by default all views on the RSC.

Each view is asked once to compute what it rests on. Then it is timed on an address that it has not seen, and again on
the same one.
"""

import re
import subprocess
import sys
import time
import urllib.request

from common import corpus, table, timed

VIEWS = {
    "concordance of *the*": ("search?q=shew&show=concordance", "search?q=the&show=concordance"),
    "the same, page 50,000": (None, "search?q=the&show=concordance&page=50000"),
    "the same, sorted by the right": (
        "search?q=oxygen&show=concordance&sort=right",
        "search?q=the&show=concordance&sort=right&page=900",
    ),
    "concordance of *of the*": (None, "search?q=of+the&show=concordance"),
    "concordance of *water*": (None, "search?q=water&show=concordance"),
    "concordance of *phlogist\\**": (None, "search?q=phlogist*&show=concordance"),
    "frequency of *the*": ("search?q=of", "search?q=the"),
    "frequency of *water*": (None, "search?q=water"),
    "frequency of three queries": (None, "search?q=oxygen;fixed+air;phlogist*"),
    "collocates of *air*": ("search?q=gas&show=collocates", "search?q=air&show=collocates"),
    "a document": (None, "document?id=106113&offset=900&match=the"),
    "overview": ("overview?period=10", "overview?period=20"),
    "change: a year": ("change?date=1701", "change?date=1791"),
    "change: a word": (None, "change?date=1791&feature=phlogiston"),
    "term: a peak": ("term?q=current&period=10", "term?q=current&period=10&explain=1800"),
    "topics: a topic": ("topics?period=10&topic=1", "topics?period=10&topic=5"),
    "compare: a word": ("compare?first=1780s&second=1800s", "compare?first=1780s&second=1800s&feature=oxygen"),
    "spellings": ("spellings?page=2", "spellings?find=shew"),
    "words: a pair": ("words?period=10&word=air", "words?period=10&word=current+stream"),
}


def fetch(address, path):
    while b'id="task"' in (page := urllib.request.urlopen(address.replace("/?", f"/{path}&")).read()):
        time.sleep(0.01)
    assert b'role="alert"' not in page, path


def rows(address, views):
    for name, (first, second) in VIEWS.items():
        if not views or second.split("?")[0] in views:
            if first:
                fetch(address, first)
            yield name, *(round(1000 * timed(fetch, address, second)[0]) for _ in range(2))


if __name__ == "__main__":
    name, *views = sys.argv[1:] or ["rsc"]
    command = [sys.executable, "-m", "diachrony", "explore", corpus(name).path, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            table(["view", "new (ms)", "again (ms)"], rows(address, views))
        finally:
            server.terminate()
