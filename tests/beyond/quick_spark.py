"""Settings that make a short-lived Spark several times quicker."""

import importlib.util
import os
import shutil
from pathlib import Path

from needs import need


def use_quick_spark(patch, home):
    """Set the environment for a Spark whose home is the empty folder `home`."""
    need((pyspark := importlib.util.find_spec("pyspark")) and shutil.which("java"), "needs pyspark and Java")
    patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    if os.name == "posix":
        # A cluster keeps its logs in its home, which should not be the installed package. And with no zipped
        # copy of pyspark there, workers use the installed one, which they need not compile and list again.
        for name in "bin", "jars":
            (home / name).symlink_to(Path(pyspark.origin).with_name(name), target_is_directory=True)
        patch.setenv("SPARK_HOME", str(home))
