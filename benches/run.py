"""Builds blindcode, times it beside its peers, and prints the tables of docs/performance.md.

    pip install -r benches/requirements.txt
    python benches/run.py [peers] [screen] [scaling] [others]

Inputs (2.5 GB) are written to target/bench on the first run. BLINDCODE names a binary to time in
place of a fresh release build.
"""

import json
import os
import platform
import shlex
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path

from measure import Command, Cost, Screen, once, side_by_side

HERE = Path(__file__).resolve().parent
WORK = HERE.parent / "target" / "bench"
BINARY = os.path.abspath(os.environ.get("BLINDCODE", HERE.parent / "target" / "release" / "blindcode"))
ROUNDS = 3
ASK = "--ask verdict=yes,no --show text"

Line = list[str]


def ours(arguments: str) -> Command:
    return [BINARY, *shlex.split(arguments)]


def peer(script: str, arguments: str) -> Command:
    return [sys.executable, str(HERE / "peers" / f"{script}.py"), *arguments.split()]


def draw(file: str, size: str = "--weight units -n 160", out: str = "out") -> Command:
    return ours(f"draw {file} {size} {ASK} --seed 1 --out {out}")


def importing(file: str, coders: int, out: str = "out") -> Command:
    names = ",".join(f"c{coder}" for coder in range(coders))
    return ours(f"import {file} --coders {names} --questions class,mj --design pps --weight units --out {out}")


def report(file: str, coders: int) -> Command:
    study = f"studies/{Path(file).stem}"
    if not Path(study).exists():
        once(importing(file, coders, study))
    return ours(f"report {study}")


def clear() -> None:
    shutil.rmtree("out", ignore_errors=True)


def costs(*commands: Command, reset: Callable[[], None] = clear) -> list[Cost]:
    return side_by_side(commands, ROUNDS, reset)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"


def described(cost: Cost) -> str:
    return f"{duration(cost.seconds)}, {cost.mebibytes:,.0f} MiB"


def judged(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else '**missed**'}"


def peers() -> Iterator[Line]:
    yield ["Work", "blindcode", "Fastest peer", "Times as fast", "Target"]
    for work, file, factor, memory in [
        ("160 from 1M rows of JSON Lines", "steps-1m.jsonl", 4, 100),
        ("160 from 1M rows of CSV", "steps-1m.csv", 2, 100),
        ("160 from 1M rows of Parquet", "steps-1m.parquet", 2, 200),
        ("160 from 100,000 rows of xlsx", "steps-100k.xlsx", 1, 100),
        ("160 from 32,525 rows", "steps-32k.jsonl", 10, 100),
    ]:
        names = ["Polars"] if file.endswith(".xlsx") else ["DuckDB", "Polars"]
        own, *others = costs(draw(file), *(peer(f"with_{name.lower()}", f"{file} 160") for name in names))
        name, best = min(zip(names, others), key=lambda pair: pair[1].seconds)
        ratio, size = best.seconds / own.seconds, f"{os.path.getsize(file) / 1e6:,.0f} MB"
        target = judged(f"{factor}x, under {memory} MiB", ratio >= factor and own.mebibytes < memory)
        yield [f"{work}, {size}", described(own), f"{name} {described(best)}", f"{ratio:.1f}", target]
    own, best = costs(report("codes-160.csv", 2), peer("with_pandas", "codes-160.csv"))
    ratio = best.seconds / own.seconds
    work = "Report on 160 cards, 2 coders"
    yield [work, described(own), f"pandas {described(best)}", f"{ratio:.1f}", judged("5x", ratio >= 5)]


def screen() -> Iterator[Line]:
    def coding(study: str) -> Screen:
        return Screen(ours(f"code studies/{study} --coder ann"), b"verdict")

    def latency(work: str, study: str, keys: list[bytes]) -> Line:
        program = coding(study)
        times = sorted(program.press(keys[turn % len(keys)]) for turn in range(300))
        program.close()
        slow = times[len(times) * 99 // 100 - 1]
        measured = f"median {duration(statistics.median(times))}, 99% under {duration(slow)}"
        return [work, measured, judged("99% under 8 ms", slow < 0.008)]

    once(draw("steps-100k.jsonl", "-n 10000", "studies/large"))
    once(draw("long-card.jsonl", "-n 1", "studies/long"))
    yield ["At the screen", "Time", "Target"]
    # The same answer twice in a row would be ignored as a doubled key.
    yield latency("Key to next card, sync included", "large", [b"y", b"n"])
    yield latency("Scrolling a 5 MB card by pages", "long", [b"\x1b[6~"])
    openings = []
    for _ in range(2 * ROUNDS + 1):
        program = coding("large")
        program.close()
        openings.append(program.opening)
    opening = statistics.median(openings)
    yield ["Opening a study of 10,000 cards", duration(opening), judged("under 100 ms", opening < 0.1)]


def scaling() -> Iterator[Line]:
    yield ["Ten times the work", "Smaller", "Larger", "Times the time", "Target"]
    census = "--design census --ask verdict=yes,no --show c0_class --out out"
    cards = [ours(f"draw codes-{n}.csv {census}") for n in ("10k", "100k")]
    imports = [importing(f"codes-{n}.csv", 5) for n in ("10k", "100k")]
    for work, commands in [
        ("Draw from 1M and 10M short rows", [draw("short-1m.jsonl"), draw("short-10m.jsonl")]),
        ("Draw 10,000 and 100,000 cards", cards),
        ("Import 10,000 and 100,000 cards, 5 coders", imports),
        ("Report on those", [report(f"codes-{n}.csv", 5) for n in ("10k", "100k")]),
        ("Report on 5 and 50 options, 1,000 cards", [report(f"options-{n}.csv", 2) for n in (5, 50)]),
    ]:
        small, large = costs(*commands)
        ratio = large.seconds / small.seconds
        yield [work, described(small), described(large), f"{ratio:.1f}", judged("12x at most", ratio <= 12)]


def others() -> Iterator[Line]:
    yield ["Other formats and commands", "blindcode"]
    for ending in ("jsonl", "json", "csv", "jsonl.gz"):
        yield [f"160 from 100,000 rows, `.{ending}`", described(*costs(draw(f"steps-100k.{ending}")))]
    full = "--codebook steps --weight units --strata layer --rule class=rule"
    for work, command in [
        ("The same with strata and a rule", ours(f"draw steps-100k.jsonl {full} -n 160 --out out")),
        ("The same with a join of 100,000 rows", draw("steps-100k.jsonl --join steps-100k.csv")),
        ("The same in order of a field", draw("steps-100k.jsonl --order-by units")),
        ("The same through `--jq`", draw("steps-100k.jsonl --jq '.units += .n'")),
        ("`steps`, 32,525 steps", ours("steps transcript.jsonl")),
    ]:
        yield [work, described(*costs(command))]

    once(draw("steps-100k.jsonl", "-n 10000", "studies/drawn"))
    sample = subprocess.check_output(ours("export studies/drawn --what sample --format jsonl"), text=True)
    answers = (json.dumps({"card": json.loads(line)["card"], "verdict": "yes"}) for line in sample.splitlines())
    Path("studies/answers.jsonl").write_text("\n".join(answers))

    def copy() -> None:
        clear()
        shutil.copytree("studies/drawn", "out/study")

    for arguments in [
        "pack out/study --coder ann",
        "submit out/study --coder ann studies/answers.jsonl",
        "status out/study",
        "export out/study --what sample",
        "verify out/study",
        "extend out/study --times 2",
        "recode out/study --out out/new",
    ]:
        yield [f"`{arguments.split()[0]}`, 10,000 cards", described(*costs(ours(arguments), reset=copy))]


TABLES = {"peers": peers, "screen": screen, "scaling": scaling, "others": others}


def main(wanted: list[str]) -> None:
    if not set(wanted) <= set(TABLES):
        sys.exit(__doc__)
    if "BLINDCODE" not in os.environ:
        subprocess.run(["cargo", "build", "--release"], cwd=HERE.parent, check=True)
    subprocess.run([sys.executable, HERE / "generate.py", WORK], check=True)
    os.chdir(WORK)
    shutil.rmtree("studies", ignore_errors=True)
    os.environ["BLINDCODE_HOME"] = str(WORK / "studies" / "home")
    versions = ", ".join(f"{package} {version(package)}" for package in ("duckdb", "polars", "pandas"))
    print(f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores; {versions}.")
    for name in wanted or TABLES:
        print()
        for number, line in enumerate(TABLES[name]()):
            print(f"| {' | '.join(line)} |", flush=True)
            if number == 0:
                print("|---" * len(line) + "|")


if __name__ == "__main__":
    main(sys.argv[1:])
