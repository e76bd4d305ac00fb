"""Random classes, whose files are named in every habit that the systems and people have."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from tests.intake.downloads import zipped

STEMS, BRANCHES = "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥"
LETTERS = ["Alpha", "Beta", "Gamma", "Delta", "Zeta", "Eta", "Theta", "Iota", "Kappa", "Lambda", "Mu", "Nu"]
NUMBERS = {
    "long": lambda n: f"2030{n + 2000}",
    "like dates": lambda n: f"203003{n + 1:02}" if n < 28 else f"203004{n - 27:02}",
    "short": lambda n: str(2015 + n),
    "shorter": lambda n: str(10 + n),
    "zeros": lambda n: f"00{300000 + n}",
    "lettered": lambda n: f"20{29 + n % 2}S{123400 + n // 2}",
    "prefixed": lambda n: f"{'AB'[n % 2]}{3000000 + n // 2}",
}
SYSTEMS = [
    "hand",
    "hand",
    "hand",
    "folders",
    "chaoxing",
    "canvas",
    "moodle",
    "blackboard",
    "brightspace",
    "nbgrader",
]


@dataclass(frozen=True)
class Student:
    serial: int
    number: str
    name: str
    section: str
    group: str

    @property
    def username(self):
        return f"s_{self.serial}x"


class MadeUpClass:
    def __init__(self, random):
        self.random, self.serial = random, 55000
        self.system = random.choice(SYSTEMS)
        number, is_chinese = random.choice(list(NUMBERS.values())), random.random() < 0.5
        self.grouping = random.choice(["", "", "roster", "named" if self.system == "hand" else ""])
        self.students = []
        for n in range(random.randint(12, 32)):
            if n > 3 and random.random() < 0.12:
                name = random.choice(self.students).name
            elif is_chinese:  # One name may be the start of another.
                name = "学" + random.choice(STEMS) + random.choice(["", *BRANCHES[:4]])
            else:
                name = " ".join(random.sample(LETTERS, 2))
            group = f"Team {n // 2}" * bool(self.grouping)
            self.students.append(Student(n, number(n), name, "AB"[n // 2 % 2], group))

    def roster(self, students):
        header = ["Student ID", "Username", "Name", "Section", "Group"]
        rows = [
            [s.number, s.username, s.name, s.section, s.group * (self.grouping == "roster")] for s in students
        ]
        if self.system in ("canvas", "moodle"):
            header = ["ID", "SIS User ID", "SIS Login ID", "Student", *header[3:]]
            rows = [[self._lms_id(s), *row] for s, row in zip(students, rows, strict=True)]
        if self.system == "moodle":
            header[:4] = "Identifier", "ID number", "Username", "Full name"
            rows = [[f"Participant {row[0]}", *row[1:]] for row in rows]
        return "\n".join(",".join(row) for row in [header, *rows])

    def download(self, students, batch):
        """The files; and for the text of each, its owners and whether it names them beyond doubt."""
        files, truth, groups = {}, {}, set()
        for student in self.random.sample(students, len(students) * 3 // 4):
            if student.group in groups - {""}:
                continue
            groups.add(student.group)
            owners = [each for each in students if each == student or student.group == each.group != ""]
            text = f"# batch {batch}, by {student.serial}"
            path, is_clear = getattr(self, f"_{self.system}")(student, owners, batch)
            if path not in files:
                files[path] = zipped({"forest.ipynb": text}) if path.endswith(".zip") else text
                truth[text] = {owner.number for owner in owners}, is_clear
        return files, truth

    def _lms_id(self, student):
        """It may equal another student's number."""
        return str((2020 if self.system == "canvas" else 12) + student.serial)

    def _time(self, batch):
        return datetime(2030, 3, 1) + timedelta(days=9 * batch, minutes=self.random.randrange(9 * 24 * 60))

    def _is_only(self, student):
        words = sorted(student.name.split())
        return sum(sorted(each.name.split()) == words for each in self.students) == 1

    def _label(self, owners, batch):
        random, parts = self.random, []
        habit = random.choice(["number", "name", "both", "both"])
        for owner in owners:
            name = random.choice([owner.name, owner.name.lower(), owner.name.replace(" ", "_")])
            own = [owner.number] * (habit != "name") + [name] * (habit != "number")
            parts += random.sample(own, len(own))
        time = self._time(batch)
        form = random.choice(["", "", "%Y%m%d", "%Y-%m-%d", "%Y%m%d_%H%M%S", "%Y", "%m月%d日"])
        if any(time.strftime(form) == each.number and not self._is_only(each) for each in self.students):
            form = ""  # Beside its owner's namesake, nobody could tell that date from the id.
        extras = [
            time.strftime(form),
            random.choice(["", "hw1", "作业2", "forest", "final", "随机森林", "rf"]),
        ]
        for extra in filter(None, extras):
            parts.insert(random.choice([0, len(parts)]), extra)
        numbers = {student.number for student in self.students}
        is_clear = habit != "name" or all(map(self._is_only, owners))
        is_clear &= extras[0] not in numbers
        if habit == "number" and (len(owners) > 1 or len(owners[0].number) < 5):
            # By itself, such a number could be a year, a day or an exercise's.
            is_clear &= not (len(owners[0].number) < 5 or owners[0].number.startswith("20300"))
        return random.choice("_- +").join(parts), is_clear

    def _hand(self, student, owners, batch):
        label, is_clear = self._label(owners if self.grouping == "named" else [student], batch)
        return f"{label}.{self.random.choice(['ipynb', 'ipynb', 'py', 'zip'])}", is_clear

    def _folders(self, student, owners, batch):
        label, is_clear = self._label([student], batch)
        return f"{student.section}/{label}/forest.ipynb", is_clear

    def _chaoxing(self, student, owners, batch):
        return f"{student.number}-{student.name}.zip", True

    def _canvas(self, student, owners, batch):
        self.serial += 1
        name = student.group.lower().replace(" ", "_") or "".join(reversed(student.name.lower().split()))
        own, is_clear = self._label([student], batch) if self.random.random() < 0.3 else ("forest", True)
        return f"{name}{'_LATE' * batch}_{self._lms_id(student)}_{self.serial}_{own}.ipynb", is_clear

    def _moodle(self, student, owners, batch):
        name, id = (
            (student.group, 12 + student.serial // 2)
            if student.group
            else (student.name, self._lms_id(student))
        )
        return f"{name}_{id}_assignsubmission_file{self.random.choice(['/', '_/', '_'])}forest.ipynb", True

    def _blackboard(self, student, owners, batch):
        return f"HW_1_{student.username}_attempt_{self._time(batch):%Y-%m-%d-%H-%M-%S}_forest.ipynb", True

    def _brightspace(self, student, owners, batch):
        username = f"{student.username} " * (len(self.students) % 2)
        time = self._time(batch).strftime(self.random.choice(["%b %d, %Y %I%M %p", "%d %B, %Y %I%M%p"]))
        path = f"{self._lms_id(student)}-90 - {username}{student.name} - {time}/forest.ipynb"
        return path, bool(username) or self._is_only(student)

    def _nbgrader(self, student, owners, batch):
        return f"submitted/{student.username}/forest/forest.ipynb", True
