"""A topic model, and the names of its topics."""

from diachrony.corpus.search.matching.parsing import in_any_spelling
from diachrony.corpus.store.fields import derived_name, make_latest
from diachrony.errors import DiachronyError
from diachrony.explorer.address import Address
from diachrony.explorer.forms import PERIOD, Field
from diachrony.explorer.pages import Page, Posted, View
from diachrony.explorer.views.naming import Nameable, box_for, save_names
from diachrony.explorer.workspace import Workspace
from diachrony.report.sections.topics import topic_panel


def topics(workspace: Workspace, address: Address) -> Page:
    result, chosen, links, carried = workspace.call(address, "topics"), [], [], {}
    if model := result.analysis.topic_model:
        make_latest(result.corpus.store, model)
        carried["topic_model"] = model
    if address.get("topic"):
        number, here = address.number("topic", 0), address.changed(**carried)
        rows = result.topics.filter(topic=number).rows(named=True)
        if not rows:
            raise DiachronyError(f"--topic is {number}, but the topics are numbered 1 to {result.topics.height}.")
        chosen.append(topic_panel(result.tables, rows[0], figures=True))
        words = rows[0]["words"].split()
        links = [
            (word, here.elsewhere("search", q=in_any_spelling(word.replace("_", " ")), show="concordance"))
            for word in words
        ]
        if model:
            field = derived_name(result.corpus.store, "topic")
            links.insert(0, ("Keep to this topic's documents", here.elsewhere("overview").meeting(f"{field}={number}")))
    nameable = [
        Nameable(f"{title} {number}", box_for(kind, [key]), "" if name == label else name, words)
        for title, kind in (("Group", "topic_group"), ("Topic", "topic"))
        for number, key, name, label, words in result.tables[f"{kind}s"]
        .select(kind, "key", "name", "label", "words")
        .rows()
    ]
    return Page.of(
        result,
        chosen=chosen,
        links=links,
        carried=carried,
        template="names.html",
        values={"nameable": nameable, "file": result.analysis.names_file, "merges": False},
    )


def name(workspace: Workspace, address: Address, posted: Posted) -> None:
    save_names(workspace.call(address, "topics"), posted)


TOPICS = View(
    "Topics",
    topics,
    "topics",
    (
        Field("topics", "Topics", "30", size=4),
        Field("iterations", "Iterations", "1000", size=5),
        Field("groups", "Groups", "auto", size=4),
        PERIOD,
        Field("topic", "Show topic", size=4, is_focus=True),
    ),
    marks=("go",),
    needs=("go",),
    invitation="Press Show to find the topics. A model that was trained before is opened, and a new one takes up to a "
    "few minutes.",
    actions={"name": name},
)
