"""In a browser (Pyodide), a large library is fetched when it is first imported.

Pyodide does that for the imports written in a cell, but not for those inside mrlab.
"""

from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from mrlab.errors import MRLabError


class FetchOnImport:
    """The last of Python's finders, so it is asked only for what is not here yet."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name not in ("pandas", "matplotlib", "cloudpickle"):
            return None
        from pyodide.ffi import can_run_sync, run_sync
        from pyodide_js import loadPackage

        arrival = loadPackage(name)
        if not can_run_sync():  # An older browser cannot wait, and nor can a slider.
            raise MRLabError(f"This needs {name}, which is now on its way. Run the cell again in a moment.")
        run_sync(arrival)
        if not (found := PathFinder.find_spec(name)):
            raise ModuleNotFoundError(
                f"This needs {name}, which could not be fetched. Check the network.", name=name
            )
        return found
