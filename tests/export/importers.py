"""Stand-ins for the systems' bulk uploads of feedback. Each gives {account: {name shown: content}}."""

import re
from pathlib import PurePosixPath


def canvas_upload(files, submissions, groups=()):
    """After `infer_comment_context_from_filename` in Canvas's app/models/abstract_assignment.rb.

    `submissions` has each user's current attachments, as {id: display name}. An anonymous id may be a key.
    """
    comments = {}
    for path, content in files.items():
        name = PurePosixPath(path).name
        name = name.removeprefix(next((f"{group}_" for group in groups if name.startswith(f"{group}_")), ""))
        parts = [part for part in name.split("_") if part != "LATE"]
        numbers = parts[1:] if parts[0] == "anon" else [p for p in parts if re.fullmatch("[0-9]+", p)]
        user, attachment, *_ = [*numbers, None, None]
        is_link = parts[-1].startswith("link") or name.startswith("._")
        assert not is_link and attachment in submissions.get(user, {}), f"Canvas ignores {path}"
        comments.setdefault(user, {})[submissions[user][attachment]] = content
    return comments


def moodle_upload(files, participants):
    """After `is_valid_filename_for_import` in Moodle's mod/assign/feedback/file/importziplib.php.

    `participants` gives the users behind each participant's or team's id. Before 4.1, five parts are needed.
    """
    feedback = {}
    for path, content in files.items():
        folder, name = path.split("/")
        _, id, kind, plugin, rest = folder.split("_", 4)
        assert not name.startswith((".", "~")) and (kind, plugin, rest) == ("assignsubmission", "file", "")
        for user in participants[int(id)]:
            feedback.setdefault(user, {})[name] = content
    return feedback


def brightspace_upload(files, folders):
    """As reported: a file goes to the owner of the downloaded folder that it lies in."""
    feedback = {}
    for path, content in files.items():
        folder, name = path.split("/")
        feedback.setdefault(folders[folder], {})[name] = content
    return feedback
