from checkkit import as_number, expect, level, read_each
from public_checks import StandIn, expect_same_forest, forest_on_own_rows, make_tree, stand_in_forest


class Waiting(StandIn):
    """The first tree that a worker fits waits until `company` fits have begun; with `all_wait`, so
    do the others, for as long as the first.

    So overlap is forced, not hoped for. Patience is counted in the waiter's own CPU seconds: under load it
    stretches just as the other workers slow down. Each fit signs in and out with a byte in a shared file.
    """

    def __init__(self, **state):
        import os
        import tempfile

        # Not super(), which fails once joblib has sent a bound method such as tree.fit to a worker.
        StandIn.__init__(self, **{"at_once": 0, "linger": 0, "all_wait": False} | state)
        if "register" not in state:
            descriptor, self.register = tempfile.mkstemp()
            os.close(descriptor)

    def fit(self, X, y, sample_weight=None):
        import time

        StandIn.fit(self, X, y, sample_weight)
        with open(self.register, "ab", buffering=0) as register:
            register.write(b"+")
            place = register.tell()
            signed = self.signatures()[:place]
            self.at_once = signed.count(b"+") - signed.count(b"-")
            if self.by_worker and signed == b"+":
                self.wait_for(self.company)
            elif self.by_worker and self.all_wait:
                while len(signed := self.signatures()) < self.company and b"-" not in signed:
                    time.sleep(0.001)
            if self.by_worker and place <= self.company:
                for _ in range(self.linger):
                    time.sleep(0.001)
            register.write(b"-")
        return self

    def signatures(self):
        with open(self.register, "rb") as register:
            return register.read()

    def wait_for(self, fits):
        import time

        deadline, naps = time.thread_time() + self.patience, 100
        while self.signatures().count(b"+") < fits and time.thread_time() < deadline:
            if (naps := naps - 1) > 0:
                time.sleep(0.001)


class Jostled(Waiting):
    """Also makes worker threads take turns, as they might on a bad day. No right answer can tell.

    Left alone, threads that share a generator nearly always draw in order, and would pass by luck. So all
    pause between their first lines, and the first to reach the student's code is overtaken at each line.
    """

    def __init__(self, **state):
        import threading
        import time

        Waiting.__init__(self, **state)
        steps, naps = [], iter(range(40))

        def pause(frame, event, _):
            if frame.f_globals.get("__name__") != "__main__" or len(steps) > 100:
                return None
            if frame.f_code.co_name == "<genexpr>":  # joblib's own thread, fetching the next task
                return None
            steps.append(thread := threading.get_ident())
            if len(steps) == 1:
                self.wait_for(1)
            time.sleep(0.0005)
            if thread == steps[0]:
                overtaken = len(steps) + 5
                while len(steps) < overtaken and next(naps, None) is not None:
                    time.sleep(0.001)
            return pause

        if "register" not in state:
            threading.settrace(pause)


def ends_in(samples):
    return sum(rows.count(0) + rows.count(len(rows) - 1) for rows in samples)


def most_at_once(forest):
    return max(as_number(count, "trees[i]") for [count] in read_each(forest.trees, "at_once"))


@level("parallel", points=3)
def test_own_sample_and_seed(student, rng):
    """Each tree has its own bootstrap sample and its own seed."""
    # Five times any of these is too large for a seed, and four times none is.
    forest = forest_on_own_rows(
        student, 20, n_estimators=65, random_state=int(rng.integers(9 * 10**8, 10**9))
    )
    seeds, samples = zip(*forest.draws, strict=True)
    # A right sample lacks a repeat with probability 20! / 20 ** 20 < 3e-8, so all 65 never do.
    expect(any(len(set(rows)) < 20 for rows in samples), "no_replacement")
    # Even seeds drawn from only 100 values give 18 or fewer distinct ones less than once in 1e8 runs.
    expect(len(set(samples)) > 18, "same_sample")
    expect(len(set(seeds)) > 18, "same_seed")
    # The last 24 samples hold 480 draws, which miss some row with probability 20 * 0.95 ** 480 < 1e-9.
    expect(len(set().union(*samples[-24:])) == 20, "row_never_drawn")
    # Some row is in all 65 samples with probability 20 * 0.642 ** 65 < 1e-11.
    expect(not set(range(20)).intersection(*samples), "row_always_drawn")
    # Most right answers are cleared by now. The first and last rows come 130 times, give or take 11.
    spread = max(seeds) - min(seeds)
    if len(set(seeds)) < 65 or spread < 50_000 or ends_in(samples) < 105:
        count = 1000 if 64 < spread < 50_000 else 400  # Consecutive seeds repeat early or never.
        seeds, samples = zip(*stand_in_forest(student, 20, n_estimators=count).draws, strict=True)
        # Of 1,000 seeds among 10,000 values, 48 repeat, and 15 or fewer once in 1e8 runs. Seeds among
        # 100,000 values are spread too widely to get 1,000 trees, and of 400 over 15 repeat once in 1e15.
        expect(len(set(seeds)) >= count - 15, "seeds_repeat", trees=count, distinct=len(set(seeds)))
        # 800, give or take 27: 6.3 of those are 2e-10.
        expect(ends_in(samples[:400]) > 630, "rows_not_uniform")
    [(_, rows)] = forest_on_own_rows(student, 6000, n_estimators=1).draws
    # 3793 distinct rows, give or take 24: six of those are 2e-9.
    expect(
        abs(len(set(rows)) - 3793) < 145 and max(rows) > 5900, "large_sample", n=6000, distinct=len(set(rows))
    )


@level("parallel", points=1)
def test_forest_random_state(student):
    """One random_state always gives one forest, and others give other forests."""

    def draws(**options):
        return stand_in_forest(student, 25, n_estimators=3, **options).draws

    zero = draws(random_state=0)
    expect(draws(random_state=0) == zero, "not_reproducible")
    # Even if None picks one of only 10,000 seeds, three forests agree once in 1e8 runs.
    for forests in ([zero, draws(random_state=1)], [draws() for _ in range(3)]):
        seeds, samples = zip(*(zip(*forest, strict=True) for forest in forests), strict=True)
        expect(len(set(samples)) > 1, "seed_is_fixed")
        expect(len(set(seeds)) > 1, "tree_seeds_fixed")


@level("parallel", points=4)
def test_any_n_jobs_same_forest(student, rng):
    """The forest and its order do not depend on n_jobs, or on which tree is finished first."""
    options = {"n_estimators": 7, "random_state": int(rng.integers(2, 1000))}
    one = stand_in_forest(student, 25, **options)
    three = stand_in_forest(student, 25, make_tree(Jostled, company=7, patience=0.05), n_jobs=3, **options)
    expect_same_forest(one, three, 3)


@level("parallel", points=4)
def test_n_jobs_trees_at_a_time(student):
    """With n_jobs=5, five trees are trained at the same time, and with n_jobs=1 only one."""
    # This fails only on an overlap that was seen, which no delay can give a right answer.
    one = stand_in_forest(student, 6, make_tree(Waiting, company=2, patience=0.1), n_estimators=6)
    expect(most_at_once(one) == 1, "n_jobs_fixed")
    # A right answer ends the wait once its other workers have had the 15 ms or so of CPU that each needs
    # to start. To fail, they would have to get a 50th of the first one's share for the whole wait.
    maker = make_tree(Waiting, company=5, patience=3, linger=15, all_wait=True)
    five = stand_in_forest(student, 6, maker, n_estimators=10, n_jobs=5)
    expect(any(five.by_worker), "n_jobs_ignored", n_jobs=5)
    at_once = most_at_once(five)
    expect(at_once > 1, "one_at_a_time")
    expect(at_once >= 5, "too_few_workers", count=int(at_once))
    expect(at_once == 5, "too_many_workers")
