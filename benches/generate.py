"""Writes the benchmark's synthetic inputs into a folder: generate.py FOLDER. Existing files stay."""

import csv
import gzip
import io
import json
import random
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from xml.sax.saxutils import escape

import duckdb

CLASSES = "orient read poll judge decide dispatch relay rearm restate land work recover".split()
COLUMNS = "id run n layer trigger text units rule earlier mj".split()
# Quotes, backslashes, line breaks and other scripts are what slow a parser down.
VOCABULARY = [
    *"worker queue check passed retry commit lint flaky timer brief deploy log run patch ok".split(),
    *['"done"', "src\\main\\lib", "café", "≥", "完了", '{"code":0}', "first\nsecond", "key\tvalue"],
]

Row = dict[str, object]


def steps(count: int) -> Iterator[Row]:
    """Agent steps of about 1.1 kB as JSON, with the weight after the long fields."""
    rng = random.Random(1)

    def phrases(most_words: int) -> list[str]:
        return [" ".join(rng.choices(VOCABULARY, k=rng.randint(1, most_words))) for _ in range(5000)]

    brief, lengthy = phrases(30), phrases(92)
    for number in range(count):
        run, position = divmod(number, 125)
        name = f"{(run + 1) * 0x9E3779B97F4A % 16**12:012x}"
        yield {
            "id": f"{name}:{position}",
            "run": name,
            "n": position,
            "layer": ("epic", "ticket", "release")[run % 3],
            "trigger": rng.choice(brief),
            "tools": [{"name": "Bash", "input": text} for text in rng.choices(lengthy, k=rng.randrange(3))],
            "text": rng.choice(lengthy),
            "results": [rng.choice(brief)],
            "units": round(rng.lognormvariate(10, 0.8), 1),
            "rule": rng.choice(CLASSES),
            "earlier": rng.choice(CLASSES),
            "mj": rng.choice("MJ"),
        }


def json_lines(rows: Iterable[Row]) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    return (encode(row) + "\n" for row in rows)


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    remaining = iter(rows)
    while batch := list(islice(remaining, 1000)):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(batch)
        yield text.getvalue()


def flat_steps(count: int) -> Iterator[list[object]]:
    yield list(COLUMNS)
    yield from ([row[column] for column in COLUMNS] for row in steps(count))


def short_rows(count: int) -> Iterator[str]:
    return (f'{{"id":{n},"units":{n * 7919 % 1000 + 1},"text":"row {n}"}}\n' for n in range(count))


def codes(cards: int, coders: int, options: list[str]) -> Iterator[list[object]]:
    """A finished coding of two questions, in which coders give the true class nine times in ten."""
    rng = random.Random(2)
    yield ["id", "units", *(f"c{coder}_{question}" for coder in range(coders) for question in ("class", "mj"))]
    for card in range(cards):
        truth = (rng.choice(options), rng.choices("MJ", (6, 1))[0])
        guesses = [(rng.choice(options), rng.choice("MJ")) for _ in range(coders)]
        answers = (truth if rng.random() < 0.9 else guess for guess in guesses)
        yield [card, round(rng.lognormvariate(10, 0.8)), *chain.from_iterable(answers)]


def transcript(count: int) -> Iterator[Row]:
    usage = {"input_tokens": 3, "output_tokens": 200, "cache_read_input_tokens": 50_000}
    for step in steps(count):
        call = {"type": "tool_use", "id": step["id"], "name": "Bash", "input": {"command": step["trigger"]}}
        for block in ({"type": "text", "text": step["text"]}, call):
            message = {"id": step["id"], "model": "opus", "content": [block], "usage": usage}
            yield {"type": "assistant", "sessionId": step["run"], "message": message}
        result = {"type": "tool_result", "tool_use_id": step["id"], "content": step["text"]}
        yield {"type": "user", "sessionId": step["run"], "message": {"content": [result]}}


def write_text(lines: Iterable[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(lines)


def write_gzip(lines: Iterable[str], path: Path) -> None:
    with gzip.open(path, "wt", compresslevel=3, encoding="utf-8") as file:
        file.writelines(lines)


def write_workbook(rows: Iterable[list[object]], path: Path) -> None:
    """The least that makes an xlsx file, so that no library is needed."""

    def cell(value: object) -> str:
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def link(kind: str, target: str) -> str:
        attributes = f'Id="r1" Type="{schema}/{kind}" Target="{target}"'
        return f"<Relationships><Relationship {attributes}/></Relationships>"

    sheet = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    sheets = '<sheets><sheet name="steps" sheetId="1" r:id="r1"/></sheets>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("_rels/.rels", link("officeDocument", "xl/workbook.xml"))
        archive.writestr("xl/workbook.xml", f'<workbook xmlns:r="{schema}">{sheets}</workbook>')
        archive.writestr("xl/_rels/workbook.xml.rels", link("worksheet", "sheet.xml"))
        archive.writestr("xl/sheet.xml", f"<worksheet><sheetData>{sheet}</sheetData></worksheet>")


def write_parquet(rows: Path, path: Path) -> None:
    """The rows of a JSON Lines file, as DuckDB writes them by default."""
    duckdb.read_json(str(rows)).write_parquet(str(path))


def inputs(folder: Path) -> dict[str, Callable[[Path], None]]:
    fifty = [f"option{n}" for n in range(50)]
    long_text = "\n".join(f"{n} {' '.join(VOCABULARY[n % 7 :][:9])}" for n in range(90_000))
    listed = (("," if n else "[") + line for n, line in enumerate(json_lines(steps(100_000))))
    texts: dict[str, Iterable[str]] = {
        "steps-1m.jsonl": json_lines(steps(1_000_000)),
        "steps-1m.csv": csv_lines(flat_steps(1_000_000)),
        "steps-32k.jsonl": json_lines(steps(32_525)),
        "steps-100k.jsonl": json_lines(steps(100_000)),
        "steps-100k.csv": csv_lines(flat_steps(100_000)),
        "steps-100k.json": chain(listed, ["]"]),
        "short-1m.jsonl": short_rows(1_000_000),
        "short-10m.jsonl": short_rows(10_000_000),
        "codes-160.csv": csv_lines(codes(160, 2, CLASSES)),
        "codes-10k.csv": csv_lines(codes(10_000, 5, CLASSES)),
        "codes-100k.csv": csv_lines(codes(100_000, 5, CLASSES)),
        "options-5.csv": csv_lines(codes(1000, 2, fifty[:5])),
        "options-50.csv": csv_lines(codes(1000, 2, fifty)),
        "long-card.jsonl": json_lines([{"id": 1, "text": long_text}]),
        "transcript.jsonl": json_lines(transcript(32_525)),
    }
    return {
        **{name: partial(write_text, lines) for name, lines in texts.items()},
        "steps-100k.jsonl.gz": partial(write_gzip, json_lines(steps(100_000))),
        "steps-1m.parquet": partial(write_parquet, folder / "steps-1m.jsonl"),
        "steps-100k.xlsx": partial(write_workbook, flat_steps(100_000)),
    }


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, write in inputs(folder).items():
        if not (folder / name).exists():
            print(f"writing {name}", file=sys.stderr)
            write(folder / "unfinished")
            (folder / "unfinished").rename(folder / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
