"""Start a Java program on real Hadoop, from the jars in the pyspark wheel. It needs a JDK 17 or later."""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

JARS = (
    "hadoop-client-*", "jackson-core-2*", "jackson-databind-*", "jackson-annotations-*", "slf4j-api-*",
    "log4j-slf4j2-*", "jcl-over-slf4j-*", "log4j-1.2-api-*", "log4j-api-*", "log4j-core-*", "snappy-java-*",
    "lz4-java-*", "zstd-jni-*",
)  # fmt: skip
CLASSES = Path(__file__).parent / "__pycache__"
"""Where compiled programs are kept, out of git's sight."""
BRIEF = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
"""A test ends before Java's optimising compiler would pay. A benchmark must not use these."""


def hadoop_jars() -> list[Path]:
    """Hadoop's jars and those that it needs; none if pyspark is not installed."""
    pyspark = importlib.util.find_spec("pyspark")
    if pyspark is None or pyspark.origin is None:
        return []
    return [jar for name in JARS for jar in sorted(Path(pyspark.origin).with_name("jars").glob(name))]


def can_run_hadoop() -> bool:
    return bool(hadoop_jars() and shutil.which("java") and shutil.which("javac"))


def java_command(source: Path, *args: object, tuning: tuple[str, ...] = BRIEF) -> list[str]:
    """The command that runs this .java file's main class, which is compiled on first use."""
    if not can_run_hadoop():
        raise RuntimeError("Real Hadoop needs a JDK 17 or later on the PATH, and `pip install pyspark`.")
    jars = os.pathsep.join(map(str, hadoop_jars()))
    digest = hashlib.sha256(source.read_bytes() + os.fsencode(jars)).hexdigest()[:12]
    classes = CLASSES / f"{source.stem}-{digest}"
    if not classes.exists():
        CLASSES.mkdir(exist_ok=True)
        unfinished = tempfile.mkdtemp(dir=CLASSES)
        flags = ["-encoding", "UTF-8", "-proc:none", "-Xlint:none", *(f"-J{flag}" for flag in BRIEF)]
        subprocess.run(["javac", *flags, "-cp", jars, "-d", unfinished, str(source)], check=True)
        with suppress(OSError):  # Another test process has compiled it meanwhile.
            os.rename(unfinished, classes)
    options = ["-Xmx2g", "-Dfile.encoding=UTF-8", "-Dlog4j2.level=ERROR", *tuning]
    return ["java", *options, "-cp", f"{classes}{os.pathsep}{jars}", source.stem, *map(str, args)]
