import io
import psycopg2
from psycopg2 import extensions, extras
from common import (
    COPY_ROWS, COPY_TEXT, IDS, MISSING, NULLS, OIDS, SELECT_COPY, SELECT_IDS, SELECT_TYPES, SLOW_SQL, VALUES, after,
    browse, eq, error_of, main, same_row, step,
)

extras.register_uuid()
extensions.register_adapter(dict, extras.Json)


def rows(db, sql, args=None):
    cursor = db.cursor()
    cursor.execute(sql, args)
    return cursor.fetchall() if cursor.description else cursor.rowcount


@step("connect")
def _(db):
    eq(db.server_version >= 100000, True, "server version")
    for name, value in ("client_encoding", "UTF8"), ("standard_conforming_strings", "on"), ("integer_datetimes", "on"):
        eq(db.get_parameter_status(name), value, name)
    eq(rows(db, "select pg_backend_pid()"), [(db.get_backend_pid(),)])


step("browse schema")(lambda db: browse(lambda sql: rows(db, sql)))


@step("types")
def _(db):
    for id, want in (3, VALUES), (4, NULLS):
        eq(rows(db, "insert into cc_types values %s", [(id, *want.values())]), 1, "row count")
    db.commit()
    for id, want in enumerate([VALUES, NULLS] * 2, 1):
        same_row(rows(db, SELECT_TYPES + "%s", [id])[0], want)


@step("result description")
def _(db):
    cursor = db.cursor()
    cursor.execute(SELECT_TYPES + "0")
    eq([(c.name, c.type_code) for c in cursor.description], list(zip(VALUES, OIDS)))
    eq((cursor.description[6].precision, cursor.description[6].scale), (20, 6))


@step("named cursor")
def _(db):
    with db.cursor("ids") as cursor:
        cursor.execute(SELECT_IDS)
        eq([[id for id, in cursor.fetchmany(10)] for _ in range(4)], [IDS[:10], IDS[10:20], IDS[20:], []])


@step("COPY in and out")
def _(db):
    db.cursor().copy_from(io.StringIO(COPY_TEXT), "cc_copy")
    db.commit()
    eq(rows(db, SELECT_COPY), COPY_ROWS)
    out = io.StringIO()
    db.cursor().copy_to(out, "cc_copy")
    eq(sorted(out.getvalue().splitlines()), COPY_TEXT.splitlines())


@step("ROLLBACK undoes an insert")
def _(db):
    eq(rows(db, "insert into cc_types (id) values (9)"), 1)
    db.rollback()
    eq(rows(db, SELECT_TYPES + "9"), [])


@step("error, then recover")
def _(db):
    eq(error_of(lambda: rows(db, MISSING)).pgcode, "42P01")
    eq(db.get_transaction_status(), extensions.TRANSACTION_STATUS_INERROR)
    eq(error_of(lambda: rows(db, "select 1")).pgcode, "25P02")
    db.rollback()
    eq(db.get_transaction_status(), extensions.TRANSACTION_STATUS_IDLE)
    eq(rows(db, "select 1"), [(1,)])


@step("cancel")
def _(db):
    after(0.5, db.cancel)
    eq(error_of(lambda: rows(db, SLOW_SQL)).pgcode, "57014")
    db.reset()
    eq(rows(db, "select 1"), [(1,)])


main(lambda function: function(psycopg2.connect("")))
