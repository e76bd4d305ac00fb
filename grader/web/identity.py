"""Who is calling: by their session, or by their key."""

import threading
import time
from collections import Counter
from typing import NoReturn

from django.middleware.csrf import rotate_token

from grader.classroom.keys import hash_of, holder_of
from grader.classroom.models import Person
from grader.errors import Refusal
from grader.texts import say
from grader.web.request import Request

WRONG_KEYS_A_MINUTE = 600
"""From one address. A right key always works, so nobody can lock out the class that shares their address."""

_wrong_keys: Counter[tuple[int, str]] = Counter()
_counting = threading.Lock()


def signed_in(request: Request) -> Person | None:
    """A session lasts as long as the key that its person had when it began."""
    if "person" not in request.session:
        return None
    if key_hash := request.session["key_hash"]:
        return holder_of(key_hash)
    return Person.objects.filter(pk=request.session["person"], key_hash=None, active=True).first()


def begin_session(request: Request, key: str) -> Person:
    person = whose_key(request, key)
    key_hash: str | None = hash_of(key)
    if not holder_of(hash_of(key)):
        if not request.site.one_time_keys.pop(hash_of(key), None):  # another request was quicker
            _refuse_key(request)
        key_hash = person.key_hash
    request.session.flush()
    request.session.update({"person": person.pk, "key_hash": key_hash})
    rotate_token(request)
    return person


def whose_key(request: Request, key: str) -> Person:
    """A one-time key is not used up by this."""
    if person := request.site.one_time_keys.get(hash_of(key)):
        return Person.objects.get(pk=person.pk)
    return holder_of(hash_of(key)) or _refuse_key(request)


def bearer_of(request: Request) -> Person:
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Refusal(401, say("web.no_bearer"))
    return holder_of(hash_of(key)) or _refuse_key(request)


def _refuse_key(request: Request) -> NoReturn:
    minute, second = divmod(int(time.monotonic()), 60)
    place = (minute, request.META.get("REMOTE_ADDR", ""))
    with _counting:
        if _wrong_keys and next(iter(_wrong_keys))[0] != minute:
            _wrong_keys.clear()
        _wrong_keys[place] += 1
        if _wrong_keys[place] > WRONG_KEYS_A_MINUTE:
            raise Refusal(429, say("web.too_many_keys"), retry_after=60 - second)
    raise Refusal(401, say("web.wrong_key"))
