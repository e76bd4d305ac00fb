"""Adding attempts. The files are stored first, so an attempt in the record always has them."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction

from grader.classroom.folder import ClassFolder
from grader.classroom.models import Attempt, Decision, Person

Files = Mapping[str, Iterable[bytes]]
"""Each file's content in pieces, by its relative path with `/`."""


def digest_of_files(files: Files) -> str:
    digests = {}
    for name, pieces in files.items():
        digests[name] = hashlib.sha256()
        for piece in pieces:
            digests[name].update(piece)
    listing = sorted((name, digest.hexdigest()) for name, digest in digests.items())
    return hashlib.sha256(ascii(listing).encode()).hexdigest()[:32]


def store_files(folder: ClassFolder, assignment: str, files: Files) -> str:
    """Gives their digest. The same files are stored once."""
    staging = folder.files(assignment, f".{uuid.uuid4().hex}")

    def written(name: str, pieces: Iterable[bytes]) -> Iterable[bytes]:
        if not (staging / name).resolve().is_relative_to(staging.resolve()):
            raise ValueError(f"{name!r} is no relative path")
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        with (staging / name).open("xb") as file:
            for piece in pieces:
                file.write(piece)
                yield piece
            file.flush()
            os.fsync(file.fileno())

    staging.mkdir(parents=True)
    try:
        digest = digest_of_files({name: written(name, pieces) for name, pieces in files.items()})
        try:
            staging.rename(folder.files(assignment, digest))
        except OSError:
            if not folder.files(assignment, digest).exists():
                raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return digest


@transaction.atomic
def add_attempt(assignment: str, members: Iterable[Person], digest: str, **facts: Any) -> Attempt:
    """`facts` are the other fields of an Attempt."""
    attempt = Attempt.objects.create(assignment=assignment, digest=digest, **facts)
    links = Attempt.members.through
    links.objects.bulk_create(links(attempt=attempt, person=member) for member in set(members))
    return attempt


def decide(attempt: Attempt, action: str, author: Person | None = None) -> None:
    Decision.objects.create(attempt=attempt, action=action, author=author)
