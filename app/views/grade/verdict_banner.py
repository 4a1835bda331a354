"""The verdict, why, and what to do next."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from ...core.i18n import _
from ..widgets.basics import column, heading, plain_tip, row, text_label
from .session import LotState
from .tones import tone, verdict_tone

_MOST_SENTENCES = 4


class VerdictBanner(QWidget):
    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self.title = heading("", 1.9)
        self.rules = text_label(muted=True)
        self.explanation = text_label(wrap=True)
        self.questions = text_label(wrap=True)
        self._state: LotState | None = None
        self.rules.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.title.setMinimumWidth(1)  # a grade's name may be of any length
        # Room for two lines, so that the pieces below stay put while the verdict changes.
        self.explanation.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.explanation.setAlignment(Qt.AlignmentFlag.AlignTop)
        top = row(self.title, self.rules)
        top.setSpacing(14)
        top.setStretch(1, 1)
        words = column(top, self.explanation, self.questions)
        words.setSpacing(2)
        layout = row(words, *buttons)
        layout.setStretch(0, 1)
        layout.setContentsMargins(16, 6, 10, 6)
        self.setLayout(layout)

    def show_state(self, state: LotState) -> None:
        self._state, result = state, state.result
        self.title.setText(result.verdict.title)
        self.rules.setText(" · ".join(filter(None, (result.rules_title, _standing(state)))))
        _fill(self.explanation, state.explanation or [_settled(state)])
        _fill(self.questions, result.questions)
        self.questions.setVisible(bool(result.questions))
        _colour(self.title, verdict_tone(result.verdict))
        _colour(self.questions, tone("open"))
        self.update()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._state:
            self.show_state(self._state)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.fillRect(0, 0, 5, self.height(), self.title.palette().windowText())


def _standing(state: LotState) -> str:
    if state.report is None:
        return ""
    text = _("Report {number}") if state.as_reported else _("Changed since report {number}")
    return text.format(number=state.report.number)


def _settled(state: LotState) -> str:
    if state.lot.rules is None:
        return _("Choose Rules to give this lot a grade.")
    return _("Every limit of this grade is clearly met.")


def _fill(label: QLabel, sentences: list[str]) -> None:
    hidden = len(sentences) - _MOST_SENTENCES
    more = [_("({count} more)").format(count=hidden)] if hidden > 0 else []
    label.setText(" ".join([*sentences[:_MOST_SENTENCES], *more]))
    label.setToolTip(plain_tip("\n".join(sentences)) if more else "")


def _colour(label: QLabel, colour: QColor) -> None:
    palette = QPalette()
    palette.setColor(QPalette.ColorRole.WindowText, colour)
    label.setPalette(palette)
