"""Waits for a test runner to be imported. sitecustomize.py runs this, and gives it HERE."""
import os
import sys

PATCHES = {"unittest.runner": "patch_unittest", "_pytest.config": "patch_pytest"}


def patch(module):
    hook = {"__name__": "notch_results", "HOOKS": os.path.dirname(HERE)}
    try:
        with open(os.path.join(HERE, "notch_results.py")) as source:
            exec(compile(source.read(), "<notch>", "exec"), hook)
        hook[PATCHES[module.__name__]](module)
    except (OSError, ImportError, AttributeError):
        pass  # The tests must run all the same, and notch still has the console.


class Watcher(object):
    """Patches a runner's module once it has been imported."""

    def find_spec(self, name, path=None, target=None):
        if name not in PATCHES:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None:
            return None
        load = spec.loader.exec_module

        def load_and_patch(module):
            load(module)
            patch(module)

        spec.loader.exec_module = load_and_patch
        return spec


def load_the_hidden_one():
    """Loads the sitecustomize that Python would have, but for this one."""
    sys.path[:] = [entry for entry in sys.path if entry != HERE]
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


if sys.version_info >= (3, 6):
    sys.meta_path.insert(0, Watcher())
load_the_hidden_one()
