"""Filtering, sorting, scrolling and comparing 480,000 pieces in Review. One JSON line a measure.

python benchmarks/review.py WORK

The photos are one rendered tray listed 24,000 times, so the features that likeness and likely
mistakes need are measured only a few times.
"""

import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

import click
from labelling_inputs import once, write_linked

PHOTOS, PIECES_A_PHOTO = 24_000, 20


@click.command(help=__doc__)
@click.argument("work", type=click.Path(path_type=Path, resolve_path=True))
def main(work: Path) -> None:
    made = once(work / "review", write_linked, PHOTOS, PIECES_A_PHOTO).with_suffix(".project")
    with tempfile.TemporaryDirectory(dir=work) as home:
        os.environ.update(TRAYLAB_HOME=home, TRAYLAB_LANGUAGE="en")
        from scale_labelling_window import Technician

        technician = Technician(Path(home), {})
        technician.size = f"{PHOTOS * PIECES_A_PHOTO:,} pieces"
        project = shutil.copytree(made, Path(home, "project"))
        technician.wait(partial(technician.window.opener.open_project, project))
        technician.browse_review()
        review = technician.window.desk.workspace
        technician.time("compare all pieces", partial(review.show_view, "mistakes"))
        like = partial(review.reviewer.ask, show="all", sort="likeness", like=1)
        technician.time("sort by likeness", like)
        technician.time("show look-alikes", partial(review.show_view, "clusters"))
        technician.window.close()


if __name__ == "__main__":
    main()
