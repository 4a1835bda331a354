"""Where incoming labels differ from a project's own, nothing changes until someone chooses."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from ..core.boxes import match
from ..core.i18n import _
from ..core.photos import Photo, PhotoState
from ..core.pieces import Piece, boxes_of
from .edit import Edit
from .importing_arrivals import Labelling
from .project import Project
from .schema.base import among
from .schema.imports import imported_labels
from .schema.labels import photos, pieces

_SAME_PIECE_IOU = 0.3


@dataclass(frozen=True)
class Difference:
    photo: Photo
    theirs: Labelling


@dataclass(frozen=True)
class Comparison:
    """Two versions of a photo's pieces in pairs, mine first."""

    agreed: list[tuple[Piece, Piece]]
    disputes: list[tuple[Piece | None, Piece | None]]
    """None stands for a piece that only the other side has."""

    def mixed(self, taken: Collection[int]) -> list[Piece]:
        """My pieces, but theirs in the disputes whose indices are `taken`."""
        picks = (pair[index in taken] for index, pair in enumerate(self.disputes))
        return [mine for mine, _theirs in self.agreed] + [piece for piece in picks if piece]


def compare(mine: Sequence[Piece], theirs: Sequence[Piece]) -> Comparison:
    pairs = _twins(mine, theirs)
    left = [i for i in range(len(mine)) if i not in pairs]
    right = sorted(set(range(len(theirs))) - set(pairs.values()))
    near = match(boxes_of(mine)[left], boxes_of(theirs)[right], _SAME_PIECE_IOU)
    pairs |= {left[i]: right[j] for i, j in near.items()}
    comparison = Comparison([], [])
    for i, piece in enumerate(mine):
        other = theirs[pairs[i]] if i in pairs else None
        if other and _agree(piece, other):
            comparison.agreed.append((piece, other))
        else:
            comparison.disputes.append((piece, other))
    comparison.disputes.extend((None, theirs[j]) for j in sorted({*right} - {*pairs.values()}))
    return comparison


def _agree(mine: Piece, theirs: Piece) -> bool:
    """labelImg drops the fractions of a pixel, and YOLO the difficult flag. Neither is an edit."""
    moved = max(abs(a - b) for a, b in zip(mine.box, theirs.box, strict=True)) >= 1
    return mine.class_name == theirs.class_name and theirs.difficult <= mine.difficult and not moved


def _twins(mine: Sequence[Piece], theirs: Sequence[Piece]) -> dict[int, int]:
    """Exact copies pair first, so two boxes that lie on one another are not crossed."""
    waiting: dict[object, list[int]] = {}
    for j, piece in enumerate(theirs):
        waiting.setdefault((piece.box, piece.class_name), []).append(j)
    keys = enumerate((piece.box, piece.class_name) for piece in mine)
    return {i: waiting[key].pop(0) for i, key in keys if waiting.get(key)}


def confirmed_only(listed: Sequence[Piece]) -> list[Piece]:
    return [piece for piece in listed if piece.confirmed]


def seen_signatures(connection: sa.Connection, photo_ids: Collection[int]) -> set[tuple[int, str]]:
    query = sa.select(imported_labels.c.photo_id, imported_labels.c.signature)
    found = connection.execute(query.where(among(imported_labels.c.photo_id, photo_ids)))
    return {(photo_id, signature) for photo_id, signature in found}


def seen_row(photo_id: int, labelling: Labelling) -> dict[str, object]:
    return {"photo_id": photo_id, "source": labelling.source.name, "signature": labelling.signature}


def remember(edit: Edit, photo_id: int, labelling: Labelling) -> None:
    """Only the latest version from each source, so that going back to an older one is noticed."""
    own = imported_labels.c.photo_id == photo_id, imported_labels.c.source == labelling.source.name
    edit.delete(
        imported_labels, edit.connection.scalars(sa.select(imported_labels.c.id).where(*own)).all()
    )
    edit.insert(imported_labels, [seen_row(photo_id, labelling)])


def take(edit: Edit, photo_id: int, labelling: Labelling) -> None:
    edit.delete(pieces, edit.piece_ids(pieces.c.photo_id == photo_id))
    edit.add_pieces(photo_id, labelling.pieces)
    state = PhotoState.DONE if labelling.done else PhotoState.NEW
    edit.assign(photos, [photo_id], state=state, doubtful=labelling.doubtful)
    remember(edit, photo_id, labelling)


def settle(project: Project, taken: Sequence[Difference], kept: Sequence[Difference]) -> None:
    """Take their labels on some photos and keep ours on others, as one undo step."""
    with project.edit(_("Choose between labels")) as edit:
        ids = among(photos.c.id, (difference.photo.id for difference in (*taken, *kept)))
        present = set(edit.connection.scalars(sa.select(photos.c.id).where(ids)))
        for action, differences in ((take, taken), (remember, kept)):
            for difference in differences:
                if difference.photo.id in present:
                    action(edit, difference.photo.id, difference.theirs)
