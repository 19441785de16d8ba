"""Written by notch. Python loads this in a check, so that no editable install leads to another checkout's code."""
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
ROOT = os.environ.get("NOTCH_CHECKED", "")
# A checkout that lies inside another comes before it.
CHECKOUTS = os.environ.get("NOTCH_CHECKOUTS", "").splitlines()
PREFIXES = [os.path.realpath(prefix) for prefix in (sys.prefix, getattr(sys, "base_prefix", sys.prefix))]
ADVICE = "Have checks.setup install the project into a .venv of its own"


def inside(path, folder):
    return path == folder or path.startswith(folder + os.sep)


def counterpart(path):
    """Returns the path in ROOT that matches one of another checkout's own code, or None."""
    if not isinstance(path, str) or not os.path.isabs(path):
        return None
    path = os.path.realpath(path)
    checkout = next((folder for folder in CHECKOUTS if inside(path, folder)), ROOT)
    if checkout == ROOT:
        return None
    name = path[len(checkout):]
    installed = any(inside(path, prefix) and inside(prefix, checkout) and prefix != checkout for prefix in PREFIXES)
    if installed or {"site-packages", ".git"}.intersection(name.split(os.sep)):
        return None
    return ROOT + name


def redirected(folders):
    """A folder that ROOT lacks stays, since it may hold links to files that ROOT has."""
    pairs = [(counterpart(folder), folder) for folder in folders]
    return [own if own and os.path.exists(own) else folder for own, folder in pairs]


def moved(spec):
    own = counterpart(spec.origin)
    if own is None:
        folders = list(spec.submodule_search_locations or [])
        if not spec.has_location and redirected(folders) != folders:
            spec.submodule_search_locations = redirected(folders)
        return spec
    if not os.path.exists(own):
        raise ModuleNotFoundError(
            "No module named %r in the files that notch checks. An editable install leads to %s, which a check may "
            "not load. Is it built or generated? %s" % (spec.name, os.path.realpath(spec.origin), ADVICE),
            name=spec.name)
    from importlib.util import spec_from_file_location

    return spec_from_file_location(spec.name, own)


class Finder(object):
    """Asks the other finders, and moves what they find in another checkout."""

    def __init__(self):
        # Another finder may ask this one in turn. Python imports each name under a lock of its own.
        self.asking = set()

    def find_spec(self, name, path=None, target=None):
        if name in self.asking:
            return None
        self.asking.add(name)
        try:
            for finder in list(sys.meta_path):
                spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                if spec is not None:
                    return moved(spec)
        finally:
            self.asking.discard(name)
        return None


def redirect():
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if counterpart(file):
            sys.stderr.write("notch: Python loads %s as it starts, and a check may not load another checkout's code. "
                             "%s.\n" % (file, ADVICE))
            sys.stderr.flush()
            os._exit(1)
    sys.path[:] = redirected(sys.path)
    sys.meta_path.insert(0, Finder())
    receipt = os.environ.get("NOTCH_REDIRECTED", "")
    if os.path.exists(receipt):
        with open(receipt, "w") as out:
            out.write("yes")


def load_hidden():
    """Loads the sitecustomize that comes next on the path."""
    sys.path[:] = [entry for entry in sys.path if entry != HERE]
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


if ROOT:
    redirect()
load_hidden()
