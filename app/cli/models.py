"""`traylab models`"""

from typing import Any

import click

from ..core.i18n import _
from ..runs.catalogue import Entry, catalogue
from .common import Outcome, reported, table


@click.command(help=_("List the models that can be trained, counted with their papers' classes."))
@reported
def command() -> Outcome:
    entries = catalogue().values()
    header = _("Name"), _("Task"), _("Kind"), _("Parameters"), _("GMACs"), _("Paper")
    rows = [
        (e.name, e.task, e.role, f"{e.parameters:,}", f"{e.gmacs:.3f}", e.paper.short)
        if e.paper
        else (e.name, e.task, e.role, "", "", "")
        for e in entries
    ]
    return Outcome({"models": [_document(entry) for entry in entries]}, table(header, rows))


def _document(entry: Entry) -> dict[str, Any]:
    plain = ("name", "title", "task", "role", "parameters", "gmacs", "switches", "published")
    return {
        **{key: getattr(entry, key) for key in plain},
        "paper": entry.paper and entry.paper.title,
        "classes": entry.paper and entry.paper.classes,
        "pretrained": entry.has_pretrained,
    }
