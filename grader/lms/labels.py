"""What a name that a person gave to a file says about its owner."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.classroom.models import Person
from grader.classroom.people import name_words
from grader.lms.directory import PUBLIC, Directory

_YEAR, _MONTH, _DAY = r"20[1-9]\d", r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_COMPACT_DATE = rf"{_YEAR}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_CLOCK = r"(?:[01]\d|2[0-3])(?P<colon>[-:._]?)[0-5]\d(?:(?P=colon)[0-5]\d)?(?![A-Za-z]?\d)"
_DATE = re.compile(
    rf"(?<!\d)(?:{_YEAR}[-._年]{_MONTH}[-._月]{_DAY}日?|{_DAY}[-._]{_DAY}[-._]{_YEAR}|{_MONTH}月{_DAY}[日号]?"
    rf"|(?P<compact>{_COMPACT_DATE}))"
    rf"(?:[ _T-]?(?!{_YEAR}[-._年]{_MONTH}[-._月])(?P<clock>{_CLOCK}))?(?!\d)"
)
_NUMBER = re.compile(r"(?:(?<![A-Za-z])[A-Z]{1,2}|\d+[A-Za-z]{1,2})?[0-9]{6,}(?:[A-Z](?![A-Za-z]))?")
_COUNT = r"[\d一二三四五六七八九十]"
# Words that people put in a file's name and that are nobody's name.
_GENERIC = (
    r"(?<![a-z])(?:hw|homework|assignment|lab|project|notebook|untitled|submissions?|solution|answers?"
    r"|main|code|src|work|report|draft|final|copy|new|old|fixed|revised|updated?|late|resubmit(?:ted)?"
    r"|resubmission|v|zh|en|ipynb|week|part|task|exercise|ex|and)(?![a-z])(?:[ _-]?\d{1,2}(?![\da-z]))?"
    rf"|第.{{1,2}}[次周章]|的?(?:作业|实验){_COUNT}{{0,2}}(?!\d)|作业|实验"
    r"|机器学习|报告|代码|附件|副本|补交|重交|(?:最终|修改|最新)版?|\(\d{1,2}\)|(?<=\D)[ _-]\d$"
)
SECTION = re.compile(
    rf"(?<![a-z])(?:class|section|sec)(?![a-z])[ _-]?(?:\d+|[a-z](?![a-z]))?|班级\d*|(?<!\d)\d{{1,4}}班"
    rf"|{_COUNT}班",
    re.IGNORECASE,
)
_CHINESE = "\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_CHINESE}]|\d+|[^\W\d_{_CHINESE}]+")


@dataclass
class Reading:
    ids: dict[str, set[Person]] = field(default_factory=dict)
    names: list[set[Person]] = field(default_factory=list)
    partial: set[Person] = field(default_factory=set)
    """Those whose name stands there, but perhaps as part of a longer one."""
    numbers: list[str] = field(default_factory=list)
    """What looks like a student number, but is nobody's."""
    words: str = ""
    """What is left without ids, dates and words such as "final": a name, if anything."""
    is_bare_id: bool = False

    @property
    def people(self) -> set[Person]:
        return set().union(*self.ids.values(), *self.names)

    @property
    def identity(self) -> set[object]:
        """Whom it names for sure, known or not."""
        return {*self.people, *(number for number in self.numbers if not is_date(number))}


def is_date(text: str) -> bool:
    """Student numbers that start with a year can look the same."""
    return bool(re.fullmatch(rf"{_COMPACT_DATE}|{_YEAR}", text))


class Labels:
    def __init__(self, directory: Directory, titles: Iterable[str]) -> None:
        self.directory = directory
        words = list(filter(None, map(name_words, titles)))
        spellings = ["[ _-]?".join(map(re.escape, title)) for title in words]
        spellings += ["".join(word[0] for word in title) for title in words if len(title) > 1]
        self._titles = re.compile(rf"(?<![a-z])(?:{'|'.join(spellings)})(?![a-z])", re.IGNORECASE)
        self._generic = re.compile(f"{self._titles.pattern}|{SECTION.pattern}|{_GENERIC}", re.IGNORECASE)

    def read(self, label: str) -> Reading:
        label = unicodedata.normalize("NFKC", label[:300]).strip()
        if owners := self.directory.with_id(label, PUBLIC):
            return Reading({label: owners}, is_bare_id=True)
        reading = Reading()
        text = self._without_ids(_DATE.sub(self._without_date, label), reading)
        text = re.sub(r"班级\d+|\d{5,}班", "_", text)
        reading.numbers = list(dict.fromkeys(_NUMBER.findall(text)))
        text = _NUMBER.sub("_", text)
        # A name may hold a word that is generic elsewhere, as in "Ann New".
        self._find_names(text, reading)
        text = self._generic.sub("_", text)
        if not reading.names:
            self._find_names(text, reading)
        parts = (part.strip(" -.") for part in re.split(r"_|(?<!\d)\+|\+(?!\d)", text))
        reading.words = " ".join(part for part in parts if re.search(r"[^\d\s.+()-]", part))
        return reading

    def is_generic(self, label: str) -> bool:
        reading = self.read(label)
        return not (reading.words or reading.identity or reading.numbers or label.isdigit())

    def is_handout(self, label: str) -> bool:
        return bool(self._titles.match(label)) and self.is_generic(label)

    def _without_date(self, match: re.Match[str]) -> str:
        """What may also be an id stays: eight digits with no full time after them, or a time like 1002."""
        compact, clock = match["compact"] or "", match["clock"] or ""
        if self.directory.with_id(clock, PUBLIC):
            return f"{compact}_{clock}"
        return "_" if len(clock) > 5 or not compact else compact

    def _without_ids(self, text: str, reading: Reading) -> str:
        """Ids are whole words, or several as in `a.b_c`, or a long number that touches a name."""
        generic = {place for match in self._generic.finditer(text) for place in range(*match.span())}
        words = [match.span() for match in re.finditer(r"[A-Za-z0-9]+", text)]
        spans = [
            (words[n][0], end) for size in (5, 4, 3, 2, 1) for n, (_, end) in enumerate(words[size - 1 :])
        ]
        spans += [match.span() for match in _NUMBER.finditer(text)]
        spans += [
            match.span() for match in re.finditer(r"(?<!\d)(?<!\d[A-Za-z])\d{4,}(?!\d|[A-Za-z]\d)", text)
        ]
        for start, end in spans:
            id = text[start:end]
            if len(id) < 2 or "\0" in id or generic.issuperset(range(start, end)):
                continue
            owners = self.directory.with_id(id, PUBLIC)
            if not owners and len(id) > 5 and not is_date(id):
                owners = self.directory.with_id(id, ["canvas"])
            if owners:
                reading.ids[id] = owners
                text = text[:start] + "\0" * len(id) + text[end:]
        return re.sub("\0+", "_", text)

    def _find_names(self, text: str, reading: Reading) -> None:
        text = " ".join(name_words(text))
        tokens, found, start = list(_TOKEN.finditer(text)), [], 0
        while start < len(tokens):
            for end in range(min(start + 8, len(tokens)), start, -1):
                if people := self.directory.spelled("".join(token[0] for token in tokens[start:end])):
                    found.append((tokens[start].start(), tokens[end - 1].end(), people))
                    start = end - 1
                    break
            start += 1
        rest = text
        for start, end, _ in found:
            rest = rest[:start] + " " * (end - start) + rest[end:]
        rest = self._generic.sub(lambda match: " " * len(match[0]), rest)
        rest = re.sub("(?<= )[和与及](?= +$| {2})", " ", rest)
        for start, end, people in found:
            # Chinese has no spaces, and 王伟明 is not 王伟.
            is_chinese = re.match(f"[{_CHINESE}]", text[start])
            if re.search(f"[{_CHINESE}]" if is_chinese else r"\w", rest[max(start - 1, 0) : end + 1]):
                reading.partial |= people
            else:
                reading.names.append(people)
