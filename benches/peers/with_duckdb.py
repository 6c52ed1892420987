"""A draw in proportion to `units` with DuckDB: with_duckdb.py FILE HITS. Prints the rows."""

import sys

import duckdb

from walk import walk


def main(file: str, hits: int) -> None:
    # Naming the file in each query lets DuckDB read only the columns that the query needs.
    rows = {"csv": "read_csv(?)", "jsonl": "read_ndjson(?)", "parquet": "read_parquet(?)"}[file.rsplit(".", 1)[1]]
    duckdb.execute(f"create temp table frame as select id, units from {rows}", [file])
    if duckdb.execute("select count(*) - count(distinct id) from frame").fetchall() != [(0,)]:
        sys.exit("ids are repeated")
    positions = ",".join(map(str, walk(duckdb.table("frame").select("units").fetchnumpy()["units"], hits)))
    drawn = f"select id from frame where rowid in ({positions})"
    print(*duckdb.execute(f"select * from {rows} where id in ({drawn})", [file]).fetchall(), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
