"""The parts of the benchmark that time grading."""

from statistics import median

from grader.authoring.notebooks import save, solved_notebook
from grader.judge.job import Job
from grader.judge.pool import JudgePool
from grader.reading.expected import expected_of
from grader.reading.work import read_work
from tests.benchmarks.bench import HEADLINE, progress, table, verdict
from tests.benchmarks.contenders import SEED, Peers, grader
from tests.benchmarks.measuring import Cost, scaled

REFERENCE_CPU_TARGETS = {
    "random_forest": 0.15,
    "decision_tree": 0.3,
    "forest_extensions": 1.5,
    "tree_features": 1.5,
}


def speed(bench):
    """A whole class, against nbgrader, otter-grader and the floor, and the same class again."""
    options, size = bench.options, bench.options.size
    peer_rows, floor_rows, rerun_rows = [], [], []
    for assignment in bench.assignments:
        name, is_headline = assignment.name, assignment.name == HEADLINE
        progress(f"speed: {name}")
        path, out, peers = (
            bench.submissions(assignment, size),
            bench.new_folder(),
            Peers(assignment, bench.scratch),
        )
        files = sorted(path.iterdir())
        ours, scores = grader(assignment, path, out)
        again, same = grader(assignment, path, out)
        bench.compare(name, "our second run", scores, scores, same)
        share = again.wall / ours.wall
        megabytes = f"{sum(file.stat().st_size for file in files) / 1e6:.0f} MB"
        rerun_rows.append(
            [
                name,
                megabytes,
                *_seconds(ours.wall, again.wall),
                f"{share:.2f}",
                verdict("under 0.2", share < 0.2),
            ]
        )

        sample = files[: options.sample if is_headline else options.few]
        first, (several, theirs) = peers.nbgrader(files[:1])[0], peers.nbgrader(sample)
        bench.compare(name, "nbgrader", [file.stem for file in sample], scores, theirs)
        whole = scaled(first, several, len(sample), size)
        peer_rows.append(_against(name, "nbgrader", len(sample), whole, ours, 30 if is_headline else 3))
        if is_headline:
            sample = files[: options.few]
            several, theirs = peers.otter(sample)
            bench.compare(name, "otter", [file.stem for file in sample], scores, theirs)
            whole = Cost(several.wall * size / len(sample), several.cpu * size / len(sample))
            peer_rows.append(_against(name, "otter", len(sample), whole, ours, None))

        floor, theirs = peers.floor(files, options.floor_seconds)
        bench.compare(name, "the floor", theirs, scores, theirs)
        least, spent = 1000 * floor.cpu / len(theirs), 1000 * ours.cpu / size
        met = verdict("1.5×, or 60 ms above", spent <= max(1.5 * least, least + 60))
        costs = [f"{least:.0f} ms", f"{spent:.0f} ms", f"{spent / least:.2f}×", f"{spent - least:.0f} ms"]
        floor_rows.append([name, len(theirs), *costs, "" if is_headline else met])
    table(
        f"{size} submissions, against the peers",
        [
            "Assignment",
            "Peer",
            "Scaled from",
            "Its wall",
            "Our wall",
            "Wall ratio",
            "Its CPU",
            "Our CPU",
            "CPU ratio",
            "Target",
        ],
        peer_rows,
        "Ours includes start-up, the gradebook, feedback and reports. The peers only grade, one submission "
        "at a time, and their notebooks lack the demo and self-check cells, which we skip. nbgrader is also "
        "timed on one submission, so that its start-up counts once; `otter run` starts afresh for each.",
    )
    table(
        "CPU time a submission, against the floor",
        ["Assignment", "Floor timed on", "Floor", "Ours", "Ratio", "Above", "Target"],
        floor_rows,
        "The floor runs the same checks and answers, unconfined, in one warm process. "
        "Ours includes start-up and all outputs.",
    )
    table(
        "The same class again",
        ["Assignment", "Notebooks", "First run", "Second run", "Ratio", "Target"],
        rerun_rows,
    )


def cold(bench):
    """One submission, from the command's start to its end."""
    assignment, walls = bench.headline, {"grader": [], "nbgrader": [], "otter": []}
    [file], peers = bench.submissions(assignment, 1).iterdir(), Peers(assignment, bench.scratch)
    for _ in range(bench.options.repeats):
        ours, scores = grader(assignment, file, bench.new_folder())
        walls["grader"].append(ours.wall)
        for peer, run in (("nbgrader", peers.nbgrader), ("otter", peers.otter)):
            cost, theirs = run([file])
            bench.compare(assignment.name, peer, scores, scores, theirs)
            walls[peer].append(cost.wall)
    ours, *theirs = map(median, walls.values())
    ratio = min(theirs) / ours
    table(
        f"One {assignment.name} submission from cold",
        [*walls, "Against the faster peer", "Target"],
        [[*_seconds(ours, *theirs), f"{ratio:.2f}×", verdict("1.5×", ratio >= 1.5)]],
        f"Medians of {bench.options.repeats}. Ours also makes its class folder and gradebook; "
        "nbgrader's exist already.",
    )


def scale(bench):
    """A large class against an ordinary one: time, and peak memory over all processes."""
    sizes = bench.options.size, bench.options.large
    small, large = (bench.watched(size)[1] for size in sizes)
    time, memory, most = (
        large.wall / small.wall,
        large.peak_bytes / small.peak_bytes,
        1.1 * sizes[1] / sizes[0],
    )
    peaks = [f"{cost.peak_bytes / 1e6:.0f} MB" for cost in (small, large)]
    fits = verdict("1.3×, and under 1 GB", memory <= 1.3 and large.peak_bytes < 1e9)
    rows = [
        [
            "Wall time",
            *_seconds(small.wall, large.wall),
            f"{time:.2f}×",
            verdict(f"{most:.3g}×", time <= most),
        ],
        ["CPU time", *_seconds(small.cpu, large.cpu), f"{large.cpu / small.cpu:.2f}×", ""],
        ["Peak memory (summed PSS)", *peaks, f"{memory:.2f}×", fits],
    ]
    table(
        f"{sizes[1]} {HEADLINE} submissions against {sizes[0]}", ["Measure", *sizes, "Ratio", "Target"], rows
    )


def reference(bench):
    """The CPU time of grading the reference solution, after start-up."""
    rows = []
    for assignment in bench.assignments:
        notebook = save(solved_notebook(assignment), bench.new_folder() / "solved.ipynb")
        job = Job.of(read_work(notebook.parent, expected_of(assignment)), SEED)
        with JudgePool(assignment, 1) as pool:
            verdicts = [pool.grade(job) for _ in range(1 + bench.options.repeats)]
        if round(sum(level.score for level in verdicts[-1].levels), 6) != assignment.max_score:
            raise SystemExit(f"The reference of {assignment.name} lost points. Run `grader validate`.")
        cpu, target = (
            median(each.cpu_seconds for each in verdicts[1:]),
            REFERENCE_CPU_TARGETS.get(assignment.name),
        )
        met = verdict(f"{target} s", cpu <= target) if target else ""
        rows.append([assignment.name, len(assignment.checks), f"{cpu:.3f} s", met])
    table(
        "Grading the reference, after start-up",
        ["Assignment", "Checks", "CPU, judge and sandbox", "Target"],
        rows,
    )


def _against(name, peer, count, theirs, ours, target):
    ratio = theirs.wall / ours.wall
    wall = [*_seconds(theirs.wall, ours.wall), f"{ratio:.1f}×"]
    cpu = [*_seconds(theirs.cpu, ours.cpu), f"{theirs.cpu / ours.cpu:.1f}×"]
    return [name, peer, count, *wall, *cpu, verdict(f"{target}×", ratio >= target) if target else ""]


def _seconds(*times):
    return [f"{time:.1f} s" for time in times]
