"""What the benchmark scripts share: where things are, and how a whole process is timed."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOPLENS = Path(os.environ.get("HOPLENS_BIN", ROOT / "target/release/hoplens"))
DATA = Path(os.environ.get("HOPLENS_TEST_DATA", ROOT.parent / "shared/data"))
TOOLS = DATA.parent / "tools"
SCRATCH = Path(os.environ.get("HOPLENS_BENCH_DIR", ROOT / "target/bench-data"))


@dataclass
class Run:
    seconds: float
    megabytes: float
    stdout: str


def run(*command: object, home: Path | None = None) -> Run:
    """Run a command to its end, with an empty hoplens home unless one is given."""
    with tempfile.TemporaryDirectory() as empty:
        # GNU time reports the child's own peak; rusage here would include this process's.
        peak = Path(empty) / "peak"
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "--format=%M", f"--output={peak}", *map(str, command)],
            env=os.environ | {"HOPLENS_HOME": str(home or empty)},
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        return Run(time.perf_counter() - start, int(peak.read_text()) * 1024 / 1e6, done.stdout)


def fastest(*command: object, repeats: int = 3, home: Path | None = None) -> Run:
    return min((run(*command, home=home) for _ in range(repeats)), key=lambda r: r.seconds)


def generated(name: str, *command: object) -> Path:
    """A scratch file that holds a command's output, made on first use."""
    path = SCRATCH / name
    if not path.exists():
        SCRATCH.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{name}.{os.getpid()}")
        with partial.open("wb") as file:
            subprocess.run(list(map(str, command)), stdout=file, check=True)
        partial.rename(path)
    return path


def report(job: str, figures: str, met: bool) -> None:
    print(f"{job}: {figures}: {'met' if met else 'MISSED'}", flush=True)
