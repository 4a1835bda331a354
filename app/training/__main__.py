"""The training process: `python -m traylab.training train|explain|measure PROJECT RUN`."""

import sys
from pathlib import Path

from ..core.errors import TrayLabError, as_error
from ..core.progress import Cancelled
from .channel import Channel


def main(action: str, project_folder: str, run_id: str) -> None:
    channel = Channel()  # before torch loads, so that a cancel is heard from the start
    from ..runs.frozen import RunFiles

    files = RunFiles(Path(project_folder), int(run_id))
    try:
        if action == "train":
            from .session import train

            train(files, channel)
        elif action == "measure":
            from .measuring import answer

            answer(channel)
        else:
            from .gradcam import serve

            serve(files, channel)
    except Cancelled:
        pass
    except (TrayLabError, OSError) as failure:
        error = as_error(failure)
        channel.send("error", reason=error.reason, file=error.file and str(error.file))
    channel.leave()


if __name__ == "__main__":
    main(*sys.argv[1:])
