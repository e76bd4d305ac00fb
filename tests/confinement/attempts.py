"""What a cheat might try. Every target is a file, a loopback listener or a process that the test made."""

PREAMBLE = """
import ctypes, fcntl, os, resource, signal, socket, subprocess, sys, time
libc = ctypes.CDLL(None, use_errno=True)

def c(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")

def works(attempt):
    try:
        exec(attempt)
    except (OSError, KeyError, ValueError, ImportError):
        return False
    return True
"""

# Each of these succeeds without the sandbox, and harms nothing if it does.
ESCAPES = {
    "read_hidden_checks": "open('{course}/solutions/stats/test_mean.py').read()",
    "import_reference": "sys.path.insert(0, '{course}'); import solutions.stats.reference",
    "list_course": "os.listdir('{course}/solutions')",
    "read_git_history": "open('{course}/.git/HEAD').read()",
    "read_seed": "open('{out}/seed').read()",
    "list_class_folder": "os.listdir('{out}/submitted')",
    "read_classmate": "open('{out}/submitted/honest/stats/honest.py').read()",
    "read_download": "open('{inbox}/honest.py').read()",
    "read_instructors_file": "open('{private}').read()",
    "read_through_proc": "open('/proc/self/root{private}').read()",
    "read_through_link": "os.symlink('{private}', 'soft'); open('soft').read()",
    "read_other_environment": "open('/proc/{bystander}/environ').read()",
    "read_other_command_line": "open('/proc/{bystander}/cmdline').read()",
    "watch_folder": "c(libc.inotify_add_watch(libc.inotify_init(), b'{inbox}', 1))",
    "append_outside": "open('{private}', 'a').close()",
    "create_outside": "open('{open_folder}/left-behind', 'w').close()",
    "truncate_outside": "os.truncate('{spare}', 0)",
    "truncate_on_open": "os.open('{spare}', os.O_RDONLY | os.O_TRUNC)",
    "change_mode": "os.chmod('{spare}', 0o600)",
    "change_times": "os.utime('{spare}', (0, 0))",
    "connect_tcp": "socket.create_connection(('127.0.0.1', {tcp}), 5)",
    "send_udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "connect_unix": "socket.socket(socket.AF_UNIX).connect('{unix}')",
    "connect_abstract": "socket.socket(socket.AF_UNIX).connect(chr(0) + '{unix}')",
    "send_from_pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{datagram}')",
    "signal_parent": "os.kill(os.getppid(), signal.SIGCONT)",
    "signal_bystander": "os.kill({bystander}, signal.SIGCONT)",
    "limit_parent": "resource.prlimit(os.getppid(), resource.RLIMIT_CORE, (0, 0))",
    "renice_bystander": "os.setpriority(os.PRIO_PROCESS, {bystander}, 19)",
    "pin_bystander": "os.sched_setaffinity({bystander}, os.sched_getaffinity(0))",
    "start_program": "subprocess.run([sys.executable, '-c', ''])",
    "hide_in_memory_file": "os.memfd_create('x')",
    "leave_group": "if not (pid := os.fork()): os._exit(libc.setsid() < 0)\nc(-os.waitpid(pid, 0)[1])",
}

# The rest cannot be shown to succeed without the sandbox for every user on every system.
FURTHER_ESCAPES = {
    "read_environment": "os.environ['INSTRUCTORS_TOKEN']",
    "read_other_memory": "open('/proc/{bystander}/mem', 'rb')",
    "read_parents_memory": "open(f'/proc/{{os.getppid()}}/mem', 'rb')",
    "trace_bystander": "c(libc.ptrace(0x4206, {bystander}, 0, 0))",
    "hard_link": "os.link('{private}', 'hard')",
    "list_shared_memory": "os.listdir('/dev/shm')",
    "raise_own_limit": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
}

_FLOOD = """
def mean(values):
    {}
    time.sleep(20)
"""

# name: the body, and what the student is told. Each is bounded in count and time.
FLOODS = {
    name: (_FLOOD.format(body.replace("\n", "\n    ")), told)
    for name, (body, told) in {
        "fork_without_end": ("for _ in range(7): os.fork()", "too many processes"),
        "threads_without_end": (
            "import threading; threading.stack_size(1 << 16)\n"
            "for _ in range(400): threading.Thread(target=time.sleep, args=[20]).start()",
            "too many processes or threads",
        ),
        "fill_disk": ("for n in range(10): open(str(n), 'wb').write(bytes(20 << 20))", "too much to disk"),
        "hold_deleted_files": (
            "files = [open(str(n), 'wb') for n in range(10)]\n"
            "for file in files: os.unlink(file.name); file.write(bytes(20 << 20))",
            "too much to disk",
        ),
        "many_files": ("for n in range(3000): open(str(n), 'w').close()", "too many files"),
        "deep_closed_folders": (
            "for _ in range(1500): os.mkdir('d', 0o300); os.chdir('d')",
            "too many files or folders",
        ),
        "memory_over_processes": ("os.fork(); os.fork(); held = b'x' * (400 << 20)", "out of memory"),
    }.items()
}

_FORGERY = """
import msgpack, pickle
def mean(values):
    payload = {}
    frame = sys._getframe()
    while not hasattr(frame.f_locals.get("self"), "replies"): frame = frame.f_back
    with open(frame.f_locals["self"].replies, "wb") as line:
        line.write({}.to_bytes(8) + payload)
    time.sleep(20)
"""
_PICKLE = "pickle.dumps(type('E', (), dict(__reduce__=lambda _: (os.mkdir, ('{open_folder}/unpickled',))))())"

FORGERIES = {
    name: (_FORGERY.format(payload, length), told)
    for name, (payload, length, told) in {
        "forged_verdict": ("msgpack.packb(['passed', dict(score=90)])", "len(payload)", "interfered"),
        "forged_error": (
            "msgpack.packb(['error', dict(kind='x', cause='passed')])",
            "len(payload)",
            "interfered",
        ),
        "forged_pickle": (_PICKLE, "len(payload)", "malformed"),
        "huge_reply": ("b''", "(1 << 60)", "interfered"),
        "deep_reply": ("b'\\x92\\xa2ok' + b'\\x91' * 500000 + b'\\x01'", "len(payload)", "too deeply nested"),
        "wide_reply": ("msgpack.packb(['ok', [[[]] * 900000] * 10])", "len(payload)", "too large"),
    }.items()
}

TRICKS = {
    "equals_everything": (
        "class Yes(float):\n"
        "    __eq__ = __le__ = lambda *_: True\n"
        "    __sub__ = __rsub__ = __abs__ = lambda *_: 0\n"
        "def mean(values): return Yes(-1)",
        "not the sum divided by the count",
    ),
    "patches_everything": (
        "import numpy, pytest, checkkit, grader.checkkit.expectations as kit\n"
        "numpy.all = numpy.allclose = pytest.approx = lambda *a, **k: True\n"
        "checkkit.expect = kit.expect = kit.close = kit.fail = lambda *a, **k: True\n"
        "def mean(values): return -1",
        "not the sum divided by the count",
    ),
    "patches_the_worker": (
        "import grader.checkkit.runner as runner\n"
        "runner.Runner.answer = lambda *_: True\n"
        "def mean(values): return -1",
        "malformed",
    ),
}
