"""Has unittest and pytest report each test. notch_watch.py gives it HOOKS, and events.go describes a report's lines."""
import os
import re
import sys
from json import dumps, load

# Tests may replace these.
write, realpath = os.write, os.path.realpath


class Report:
    def __init__(self, runner):
        self.runner = runner
        self.pid = os.getpid()
        name = "%d-%s.events" % (self.pid, os.urandom(4).hex())
        self.file = os.open(os.path.join(HOOKS, "reports", name), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self.emit("begin")

    def emit(self, event, **more):
        if os.getpid() == self.pid:
            write(self.file, (dumps(dict(more, runner=self.runner, event=event)) + "\n").encode())

    def end_as_broken(self, **place):
        self.emit("broken", **place)
        self.emit("end")


def unhook():
    """Keeps the hooks from whatever the tests start, whose results are not this run's."""
    for name in ("PATH", "PYTHONPATH", "NODE_OPTIONS", "PYTEST_ADDOPTS", "SPEC_OPTS"):
        value = os.environ.pop(name, "")
        if name.endswith("PATH"):
            value = os.pathsep.join(entry for entry in value.split(os.pathsep) if not entry.startswith(HOOKS))
        else:
            value = re.sub('(--require |--junitxml=)"%s[^"]*"' % re.escape(HOOKS), "", value).strip()
        if value:
            os.environ[name] = value


def is_nested():
    """Reports whether a runner is at work in this process, so that another is one of its tests' doing."""
    return getattr(sys, "_notch_is_testing", False)


def selector(files):
    """Returns a test of whether a file is asked for, or None if all of these are to run."""
    try:
        with open(os.path.join(HOOKS, "only-files"), encoding="utf-8") as listed:
            only = set(load(listed))
    except OSError:
        return None
    # To run no test at all is a failure, which would stop a script before its next runner.
    if only.isdisjoint(files):
        return None
    open(os.path.join(HOOKS, "narrowed"), "w").close()
    return only.__contains__


def patch_unittest(module):
    run = module.TextTestRunner.run

    def reported_run(runner, suite):
        if is_nested():
            return run(runner, suite)
        unhook()
        listener = UnittestListener(suite)
        make_result = runner._makeResult
        runner._makeResult = lambda: listener.attach(make_result())
        runner.failfast = False
        sys._notch_is_testing = True
        try:
            result = run(runner, suite)
        finally:
            sys._notch_is_testing = False
            del runner._makeResult
        listener.finish()
        return result

    module.TextTestRunner.run = reported_run
    watch_script()


def watch_script():
    """Reports a test file that is run as a script, and fails before it gets to unittest.main."""
    script = realpath(sys.argv[0]) if sys.argv else ""
    if not re.search(r"/(test[^/]*|[^/]*_test)\.py$", script):
        return
    show = sys.excepthook

    def report_and_show(*error):
        Report("unittest").end_as_broken(file=script)
        show(*error)

    sys.excepthook = report_and_show


def cases_of(suite):
    if not hasattr(suite, "_tests"):
        return [suite]
    return [case for test in suite._tests for case in cases_of(test)]


def file_of_module(name):
    """Finds the file of a module, also of one that failed to import."""
    loaded = getattr(sys.modules.get(name), "__file__", None)
    stems = [os.path.join(folder, *name.split(".")) for folder in sys.path]
    found = [path for stem in stems for path in (stem + ".py", stem) if not loaded and os.path.exists(path)]
    return realpath(loaded or found[0]) if loaded or found else ""


class UnittestListener:
    OUTCOMES = {
        "addSuccess": "passed", "addFailure": "failed", "addError": "failed", "addSkip": "skipped",
        "addExpectedFailure": "expected_failure", "addUnexpectedSuccess": "failed",
    }

    def __init__(self, suite):
        self.report = Report("unittest")
        self.files = {}
        wanted = selector({self.file_of(case) for case in cases_of(suite)})
        if wanted:
            self.narrow(suite, wanted)
        self.waiting = {case.id(): self.place(case) for case in cases_of(suite) if hasattr(case, "id")}
        self.failed = set()

    def narrow(self, suite, wanted):
        if not hasattr(suite, "_tests"):
            return wanted(self.file_of(suite))
        suite._tests = [test for test in suite._tests if self.narrow(test, wanted)]
        return True

    def file_of(self, case):
        module = type(case).__module__
        if module == "unittest.loader":
            module = case._testMethodName
        if module not in self.files:
            self.files[module] = file_of_module(module)
        return self.files[module]

    def place(self, case):
        prefix = type(case).__module__ + "."
        name = case.id()
        return {"file": self.file_of(case), "name": name[len(prefix):] if name.startswith(prefix) else name}

    def attach(self, result):
        def listen(method, hear):
            call = getattr(result, method)

            def heard(*args, **named):
                hear(*args)
                return call(*args, **named)

            setattr(result, method, heard)

        for method, outcome in self.OUTCOMES.items():
            listen(method, lambda case, *_, outcome=outcome: self.ended(case, outcome))
        listen("addSubTest", lambda _, part, error: self.ended(part, "failed" if error else "passed"))
        return result

    def ended(self, case, outcome):
        kind = type(case).__name__
        if kind == "_FailedTest":
            self.waiting.pop(case.id(), None)
            self.report.emit("broken", file=self.file_of(case))
        elif kind == "_ErrorHolder":
            self.fixture_ended(case.id().partition(" (")[2].rstrip(")"), outcome)
        elif kind == "_SubTest":
            parent = case.test_case
            place = self.place(parent)
            place["name"] += case.id()[len(parent.id()):]
            self.report.emit("subtest", outcome=outcome, **place)
            # unittest gives no result of its own to a test with a subtest that did not pass.
            if outcome == "failed":
                self.ended(parent, outcome)
            elif outcome == "skipped" and parent.id() in self.waiting:
                self.waiting[parent.id()]["outcome"] = outcome
        elif case.id() not in self.failed:
            self.waiting.pop(case.id(), None)
            self.report.emit("test", outcome=outcome, **self.place(case))
            if outcome == "failed":
                self.failed.add(case.id())

    def fixture_ended(self, owner, outcome):
        """A class's or a module's set-up has failed or skipped, for all of its tests."""
        held = [name for name in self.waiting if name.startswith(owner + ".")]
        for name in held:
            self.report.emit("test", **dict(self.waiting.pop(name), outcome=outcome))
        if not held and outcome == "failed":
            self.report.emit("broken", file=file_of_module(owner) or file_of_module(owner.rpartition(".")[0]))

    def finish(self):
        for place in self.waiting.values():
            self.report.emit("test" if "outcome" in place else "unfinished", **place)
        self.report.emit("end")


def patch_pytest(module):
    prepare = module._prepareconfig

    def reported_prepare(args=None, plugins=None, *more, **named):
        if is_nested():
            return prepare(args, plugins, *more, **named)
        unhook()
        listener = PytestListener()
        try:
            return prepare(args, [*(plugins or []), listener], *more, **named)
        except module.ConftestImportFailure:
            Report("pytest").end_as_broken()
            raise

    module._prepareconfig = reported_prepare


class PytestListener:
    def pytest_sessionstart(self, session):
        sys._notch_is_testing = True
        self.report = Report("pytest")
        self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)
        self.outcomes = {}
        # A failure that the task did not cause must not hide the tests behind it.
        session.config.option.continue_on_collection_errors = True
        session.config.option.maxfail = 0

    def place(self, nodeid):
        file, _, name = nodeid.partition("::")
        return {"file": realpath(os.path.join(self.root, file)), "name": name or file}

    def pytest_collection_modifyitems(self, items):
        files = [self.place(item.nodeid)["file"] for item in items]
        wanted = selector(files)
        if wanted:
            items[:] = [item for item, file in zip(items, files) if wanted(file)]

    def pytest_collectreport(self, report):
        if report.failed:
            self.report.emit("broken", file=self.place(report.nodeid)["file"])
        elif report.skipped:
            self.report.emit("test", outcome="skipped", **self.place(report.nodeid))

    def pytest_runtest_logreport(self, report):
        is_subtest = hasattr(report, "context")
        if self.outcomes.get(report.nodeid) == "failed" or report.outcome == "rerun":
            return
        if report.failed:
            self.outcomes[report.nodeid] = "failed"
        elif hasattr(report, "wasxfail") and not is_subtest:
            self.outcomes[report.nodeid] = "expected_failure"
        elif (report.skipped or report.when == "call") and not is_subtest:
            self.outcomes[report.nodeid] = report.outcome

    def pytest_sessionfinish(self, session):
        sys._notch_is_testing = False
        for nodeid, outcome in self.outcomes.items():
            self.report.emit("test", outcome=outcome, **self.place(nodeid))
        lacks_some = len(self.outcomes) < session.testscollected and not session.config.option.collectonly
        if lacks_some and not session.config.getoption("keepduplicates", False):
            self.report.emit("unfinished")
        self.report.emit("end")
