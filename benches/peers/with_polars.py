"""A draw in proportion to `units` with Polars: with_polars.py FILE HITS. Prints the rows."""

import sys
from collections.abc import Callable

import polars

from walk import walk

READERS: dict[str, Callable[[str], polars.LazyFrame]] = {
    "csv": polars.scan_csv,
    "jsonl": polars.scan_ndjson,
    "parquet": polars.scan_parquet,
    "xlsx": lambda file: polars.read_excel(file).lazy(),
}


def main(file: str, hits: int) -> None:
    rows = READERS[file.rsplit(".", 1)[1]](file)
    ids, units = rows.select("id", "units").collect().get_columns()
    if ids.n_unique() < len(ids):
        sys.exit("ids are repeated")
    drawn = ids[walk(units.to_numpy(), hits)].to_list()
    print(rows.filter(polars.col("id").is_in(drawn)).collect(engine="streaming").write_ndjson())


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
