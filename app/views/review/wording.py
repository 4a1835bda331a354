"""What each of Review's views is called, what to do in it, and what it says when empty."""

from typing import NamedTuple

from ...core.i18n import _
from ...project.review import Show, Sort


class View(NamedTuple):
    title: str
    hint: str
    when_empty: str


VIEWS: dict[Show, View] = {
    "all": View(
        _("All"),
        _("Select pieces and press a class's number. Double-click one to see it on its photo."),
        _("No piece has this class. Choose another above."),
    ),
    "suggested": View(
        _("Unconfirmed"),
        _("Enter accepts the selected suggestions, and a number corrects them."),
        _("Every piece here is confirmed. Look at Likely mistakes next."),
    ),
    "clusters": View(
        _("Look-alikes"),
        _("Click a heading, Ctrl+click any strays to leave them out, and press a class's number."),
        _("Every piece is confirmed. Look-alikes gathers those that are not."),
    ),
    "mistakes": View(
        _("Likely mistakes"),
        _("Each looks more like the class named under it. A number corrects it; Enter keeps it."),
        _("None found. The check needs several confirmed pieces of at least two classes."),
    ),
    "bulk": View(
        _("In bulk"),
        _("These stay out of test scores until checked. Select those that are right, then Enter."),
        _("No pieces that were accepted in bulk are waiting for a check."),
    ),
    "doubtful": View(
        _("Doubtful photos"),
        _("The finder was unsure. Enter on all of a photo's pieces clears it; double-click mends."),
        _("When folders of sorted photos are imported, those that the finder doubts come here."),
    ),
}

GESTURES = (
    (_("Confirm the selection in that class"), "1–9, 0"),
    (_("Select several pieces"), _("Drag, Shift+click or Shift+arrows")),
    (_("Add or leave out one piece"), _("Ctrl+click, or Ctrl+arrows and Ctrl+Space")),
)

SORT_TITLES: dict[Sort, str] = {
    "doubt": _("Most doubtful first"),
    "likeness": _("Most like the chosen piece"),
    "largest": _("Largest first"),
    "smallest": _("Smallest first"),
    "photo": _("By photo"),
}
