"""The one gettext catalogue that every string a user sees goes through."""

import gettext

from .shipped import shipped

_catalogue = gettext.translation("traylab", shipped("resources", "locale"), fallback=True)
_ = _catalogue.gettext
ngettext = _catalogue.ngettext
