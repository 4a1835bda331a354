"""The tabs that show a finished run, by task.

Each names a module of `views` and a widget in it, which is made with the workbench when first
needed and has `show_run(run)`.
"""

from ...core.i18n import _

RESULT_PANES: dict[str, dict[str, str]] = {
    "classify": {
        _("Scores"): "train.classifier_pane:ScoresPane",
        _("Confusion and Grad-CAM"): "train.classifier_pane:ConfusionPane",
    },
    "detect": {
        _("Scores"): "train.detection:ScoresPane",
        _("Precision and recall"): "train.detection:PrecisionRecallPane",
        _("Mistakes"): "train.detection:MistakesPane",
    },
}
RESULT_PANES["restore"] = {_("Restoration"): "train.restoration:RestorationPane"}
RESULT_PANES["cascade"] = RESULT_PANES["detect"] | RESULT_PANES["restore"]
