"""The kinds of thing that can be learnt, and the modules that each one supplies."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TaskModules:
    supervisor: str
    """Of `runs`. Its `freeze(project, settings)` gives the `Frozen` examples and notices for the
    user; its `finish(project, files, frozen, outcome, progress)` completes the model at
    `files.draft` and gives its scores and any problems."""
    trainer: str
    """Of `training`. Its `train(session)` learns, writes `files.draft` and gives the outcome."""
    grades: bool = True
    """Its models name the pieces on a tray."""


TASKS = {
    "classify": TaskModules("classifiers", "classifier_run"),
    "detect": TaskModules("detection", "detection.run"),
    "cascade": TaskModules("cascade", "cascade"),
    "restore": TaskModules("restoration", "restoration_run", grades=False),
    "similarity": TaskModules("similarity", "similarity", grades=False),
}
