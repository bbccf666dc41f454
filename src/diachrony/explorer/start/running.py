"""A study that runs in the background. Its page's address has all its options, so it can be taken up again."""

from pathlib import Path
from typing import Any

from diachrony.api.calls import VERBS
from diachrony.api.selecting import study_record
from diachrony.api.study_run import check_study_folder
from diachrony.corpus.store.files import key
from diachrony.errors import DiachronyError
from diachrony.explorer import forms
from diachrony.explorer.address import Address
from diachrony.explorer.desk import Desk
from diachrony.explorer.links import Links
from diachrony.explorer.pages import Page, Posted, View
from diachrony.report.blocks import Section

PARAMETERS = ("source", *(each.name for each in forms.fields_of("study")))


def _folder(address: Address) -> Path:
    return Path(address.get("out")).expanduser().resolve()


def studies(folder: Path, source: str) -> bool:
    """Whether a folder holds a study of just this source."""
    run = study_record(folder)
    earlier = [Path(run["directory"], each).resolve() for each in run["arguments"]["sources"]] if run else []
    return earlier == [Path(source).expanduser().resolve()]


def is_finished(study: dict[str, Any]) -> bool:
    """Whether each section in a study's record has a result or a reason."""
    return set(study.get("sections", ())) <= {*study["settings"], *study["problems"]}


def _name(address: Address) -> str:
    return key("study", _folder(address))


def begin(desk: Desk, address: Address) -> Address:
    """Start the study, unless it is running already."""
    folder, source, is_demo = _folder(address), address.get("source"), bool(address.get("demo"))
    check_study_folder(folder)
    if study_record(folder) and not is_demo and not studies(folder, source):
        raise DiachronyError(f"{folder} holds a study of other texts. Change --out, so that it stays.")
    options = {"model": desk.model, **forms.options_in(address, "study"), "out": folder}
    earlier = desk.jobs.get(_name(address))
    if earlier and earlier.running and earlier.address != address:
        raise DiachronyError(f"A study with other options is running in {folder}. Cancel it first, or change --out.")

    def work() -> None:
        if is_demo:
            VERBS["demo"](**options)
        else:
            VERBS["study"](source, **options)

    desk.jobs.forget(_name(address))
    desk.jobs.start(_name(address), f"The study {folder.name}", work).address = address
    return address


def run(desk: Desk, address: Address) -> Page | Address:
    folder, job = _folder(address), desk.jobs.get(_name(address))
    findings = address.afresh("findings", study=folder)
    if job and job.ended.is_set() and not (job.error or job.cancelled):
        desk.jobs.forget(job.name)
        return findings
    onward = [("The findings so far", findings)] if study_record(folder) else []
    if not address.get("demo") and not (job and job.running):
        onward.append(("Change its options", address.with_view("read")))
    reading = Links(address.with_view("read"), forms.fields_of("study"), is_elsewhere=True)
    return Page(
        Section(f"The study {folder.name}", []),
        onward=onward,
        template="run.html",
        values={"job": job, "reading": reading},
    )


def resume(desk: Desk, address: Address, posted: Posted) -> Address:
    return begin(desk, address)


RUN = View("Study", run, marks=(*PARAMETERS, "demo"), actions={"run": resume})
