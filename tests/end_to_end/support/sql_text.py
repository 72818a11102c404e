"""A database as SQL text, one statement a line, and back."""

import contextlib
import re
import sqlite3

from support.survival import rows


def schema_of(file):
    """The statements that make its tables, then the rest, without comments or layout."""
    statements = rows(
        file,
        "SELECT sql FROM sqlite_schema WHERE sql NOT NULL AND name NOT LIKE 'sqlite_%' AND name "
        "NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') "
        "ORDER BY type <> 'table', name",
    )
    return [" ".join(re.sub(r"--.*", "", sql).split()) for (sql,) in statements]


def contents_of(file):
    tables = "SELECT name, type FROM pragma_table_list WHERE type IN ('table', 'virtual')"
    for table, kind in rows(file, f"{tables} AND name NOT LIKE 'sqlite_%' ORDER BY name"):
        columns = ["rowid"] * (kind == "virtual")
        columns += [f'"{row[1]}"' for row in rows(file, f"PRAGMA table_info({table})")]
        named = f" ({', '.join(columns)})" if kind == "virtual" else ""
        quoted = ", ".join(f"quote({column})" for column in columns)
        values = [f"({', '.join(row)})" for row in rows(file, f"SELECT {quoted} FROM {table}")]
        if values:
            yield f"INSERT INTO {table}{named} VALUES {', '.join(values)}"


def dump(file):
    header = [
        f"PRAGMA {name} = {rows(file, f'PRAGMA {name}')[0][0]}"
        for name in ("application_id", "user_version")
    ]
    return "".join(f"{line};\n" for line in (*header, *schema_of(file), *contents_of(file)))


def restore(text, file):
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.executescript(text)
