"""What one submission holds that is not the handout's: all that two submissions can share."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from grader.course.model import Assignment
from grader.files import digest_of
from grader.reading.definitions import names_defined_in
from grader.reading.model import Work
from grader.results import Result
from grader.similarity.outputs import saved_outputs
from grader.similarity.statements import form_of, names_bound_in, statements_in
from grader.texts import Text

MAX_CHARACTERS = 100_000
"""Of one student's own cells and modules, and again of their written answers."""
_SHORTEST_PHRASE = 20  # in bytes, so that 7 Chinese characters count like 4 English words
_LEAST_WORK = 40  # tokens and words
_SENTENCE_END = re.compile(r"[.!?;]\s|[。！？；\n]")
_WORD = re.compile(r"\w+")


class Topic(NamedTuple):
    kind: str
    """`code`, `added`, `comment`, `written`, `mistake` or `output`."""
    name: str = ""
    """For `code`, the graded name."""


@dataclass
class Traits:
    lines: list[str | Text] = field(default_factory=list)
    """All that can be shown."""
    found: dict[Topic, dict[int, list[range]]] = field(default_factory=lambda: defaultdict(dict))
    """Each trait's hash, with the lines that it stands in."""
    answers: dict[Topic, list[range]] = field(default_factory=lambda: defaultdict(list))
    """The lines of every statement of each graded name."""
    size: int = 0
    """Of the answers, in tokens and words."""
    digest: str = ""
    """Of all cells and modules. Empty where there is so little work that equal notebooks mean nothing."""
    is_cut: bool = False

    def add(self, topic: Topic, trait: object, lines: range) -> None:
        self.found[topic].setdefault(hash(trait), []).append(lines)

    def add_lines(self, lines: list[str] | list[Text]) -> range:
        self.lines += lines
        return range(len(self.lines) - len(lines), len(self.lines))


class TraitReader:
    def __init__(self, assignment: Assignment) -> None:
        cells = [cell for cells in assignment.handout_cells.values() for cell in cells]
        code = [each for cell in cells if cell.kind == "code" for each in statements_in(cell.source)]
        stubs = [
            each for cell in cells if cell.id.startswith("answer-") for each in statements_in(cell.source)
        ]
        self._names = set(assignment.names)
        self._fixed_names = {name for each in stubs if each.tokens for name in names_bound_in(each.tokens)}
        self._cells = {cell.source for cell in cells}
        self._ids = {cell.id for cell in cells}
        self._checks = {cell.source for cell in cells if cell.id.startswith("check-")}
        self._forms = {form_of(each.tokens, set()).text for each in code if each.tokens}
        texts = [text for cell in cells for text in (*cell.source.split("\n"), *_sentences(cell.source))]
        self._phrases = set(map(_phrase, [*texts, *(each.comment for each in code)]))

    def read(self, work: Work, result: Result, notebook: Path) -> Traits:
        traits = Traits()
        own = [cell for cell in work.cells if cell.source not in self._cells]
        code = [cell.source for cell in own if cell.kind == "code"] + list(work.helpers.values())
        # Answers first, so that other cells cannot push them past the limit.
        code.sort(key=lambda source: not self._names & names_defined_in(source))
        self._add_code(traits, _within_limit(traits, code))
        added = [cell.source for cell in own if cell.kind != "code" and cell.id not in self._ids]
        answers = dict.fromkeys(_within_limit(traits, list(work.written.values())))
        written = {sentence for text in answers for sentence in _sentences(text)}
        for sentence in (each for text in answers for each in _sentences(text)):
            traits.size += len(sentence.encode()) // 6
            self._add_phrase(traits, "written", sentence, traits.add_lines([sentence]))
        if not traits.size:
            return Traits(is_cut=traits.is_cut)
        for sentence in _sentences("\n".join(added)[:MAX_CHARACTERS]):
            if sentence not in written and _phrase(sentence) not in self._phrases:
                self._add_phrase(traits, "added", sentence, traits.add_lines([sentence]))
        checks = [check for level in result.levels for check in level.checks if check.outcome == "failed"]
        for mistake, message in {check.mistake: check.message for check in checks if check.mistake}.items():
            traits.add(Topic("mistake"), mistake, traits.add_lines([message]))
        for content, shown in saved_outputs(notebook, self._checks):
            traits.add(Topic("output"), content, traits.add_lines(shown))
        if traits.size >= _LEAST_WORK:
            traits.digest = digest_of("\n".join([*(cell.source for cell in work.cells), *code]))
        return traits

    def _add_code(self, traits: Traits, sources: list[str]) -> None:
        """The traits of code are its statements, and which statement uses the value of which."""
        cells = [(source, list(statements_in(source))) for source in sources]
        every = [each.tokens for _, statements in cells for each in statements if each.tokens]
        chosen = {name for tokens in every for name in names_bound_in(tokens)} - self._fixed_names
        for source, statements in cells:
            place = traits.add_lines(source.split("\n"))
            topic, origins = Topic("added"), dict[str, int]()
            for statement in statements:
                tokens, lines = statement.tokens, place[statement.lines.start : statement.lines.stop]
                if not tokens:
                    self._add_phrase(traits, "comment", statement.comment, lines)
                    continue
                if statement.is_top_level:
                    graded = self._names.intersection(names_bound_in(tokens))
                    topic = Topic("code", min(graded)) if graded else Topic("added")
                if topic.kind == "code":
                    traits.answers[topic].append(lines)
                if tokens[0] == "def":
                    origins = {}
                form = form_of(tokens, chosen)
                if form.text not in self._forms and form_of(tokens, set()).text not in self._forms:
                    traits.size += len(tokens) if topic.kind == "code" else 0
                    traits.add(topic, form.text, lines)
                    for origin in {origins[name] for name in form.variables if name in origins}:
                        traits.add(topic, (origin, form.text), lines)
                origins |= dict.fromkeys(form.assigned, hash(form.text))

    def _add_phrase(self, traits: Traits, kind: str, text: str, lines: range) -> None:
        phrase = _phrase(text)
        if len(phrase.encode()) >= _SHORTEST_PHRASE and phrase not in self._phrases:
            traits.add(Topic(kind), phrase, lines)


def _within_limit(traits: Traits, texts: list[str]) -> list[str]:
    kept, room = [], MAX_CHARACTERS
    for text in texts:
        kept += [text[:room]] if room else []
        traits.is_cut |= len(text) > room
        room = max(0, room - len(text))
    return kept


def _sentences(text: str) -> list[str]:
    return list(filter(None, map(str.strip, _SENTENCE_END.split(text))))


def _phrase(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))
