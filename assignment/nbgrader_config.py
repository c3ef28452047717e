"""Settings for nbgrader, which reads them when it is run in this folder."""

import os
from pathlib import Path

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "mapreduce"
# A student who deletes a test cell is marked on it all the same.
c.OverwriteCells.add_missing_cells = True

# nbgrader hands out every file in source/, so the model answers are kept in marking/. Its kernels find them here.
marking = str(Path("marking").resolve())
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [marking, os.environ.get("PYTHONPATH")]))
