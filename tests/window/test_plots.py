import time
from datetime import datetime
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QColor

from traylab.core.ticks import number_ticks, time_ticks
from traylab.views.icons import icon
from traylab.views.widgets.line_plot import Line, LinePlot

NAN, INFINITY = float("nan"), float("inf")


def places_of(colour, image):
    every = ((x, y) for x in range(image.width()) for y in range(image.height()))
    return [place for place in every if image.pixelColor(*place) == QColor(colour)]


def test_ticks_are_round_numbers():
    assert [text for _place, text in number_ticks(0, 100, 5)] == [
        "0",
        "20",
        "40",
        "60",
        "80",
        "100",
    ]
    assert [text for _place, text in number_ticks(0.07, 0.31, 3)] == ["0.1", "0.2", "0.3"]


@given(st.floats(-1e3, 1e3), st.floats(0.1, 1e6), st.integers(3, 20))
def test_ticks_lie_on_the_axis_and_say_where(low, span, most):
    ticks = number_ticks(low, low + span, most)
    assert 1 <= len(ticks) <= most + 1
    for place, text in ticks:
        assert low - 1e-6 * span <= place <= low + span * (1 + 1e-6)
        assert float(text) == pytest.approx(place, abs=span / 100)


@given(st.floats(1.6e9, 2e9), st.floats(3600, 1e9), st.integers(3, 12))
def test_time_ticks_are_few_and_rise(low, span, most):
    places = [place for place, _text in time_ticks(low, low + span, most)]
    assert 1 <= len(places) <= most + 2
    assert all(low <= earlier <= later <= low + span for earlier, later in pairwise(places))


def test_time_ticks_name_hours_or_days_in_local_time():
    noon = time.mktime(datetime(2026, 3, 4, 12).timetuple())
    assert time_ticks(noon - 60, noon + 3600, 3)[:2] == [
        (noon, "03-04 12:00"),
        (noon + 1800, "03-04 12:30"),
    ]
    assert time_ticks(noon, noon + 4 * 86400, 4)[0] == (noon + 43200, "2026-03-05")


def test_a_rising_line_is_drawn_rising_past_values_that_ran_away(qtbot):
    qtbot.addWidget(plot := LinePlot("x", "y"))
    plot.resize(240, 160)
    plot.show_lines([Line([1, 2, 3, 4], [0.5, NAN, INFINITY, 2], "#ff0000", dots=True)])
    red = places_of("#ff0000", plot.grab().toImage())
    (left, low), (right, high) = min(red), max(red)
    assert right - left > 120 and low - high > 70


@pytest.mark.parametrize("values", [[0], [5, 5], [1e30, 1e30 + 1e15]])
def test_a_flat_line_or_a_lone_point_still_shows(qtbot, values):
    qtbot.addWidget(plot := LinePlot("x", "y"))
    plot.resize(240, 160)
    plot.show_lines([Line(range(len(values)), values, "#ff0000")])
    assert places_of("#ff0000", plot.grab().toImage())


def test_each_icon_has_its_own_shape_in_the_colour_asked_for(qapp):
    names = "folder-image", "restore"
    shapes = [places_of("#2f76c9", icon(n, "#2f76c9").pixmap(96).toImage()) for n in names]
    assert all(shapes) and shapes[0] != shapes[1]
