import psycopg
from psycopg.types.json import Jsonb
from common import (
    COPY_ROWS, IDS, MISSING, NULLS, SELECT_COPY, SELECT_IDS, SELECT_TYPES, SLOW_SQL, VALUES, after, browse, eq,
    error_of, main, same_row, step,
)


@step("connect")
def _(db):
    eq(db.info.encoding, "utf-8")
    eq(db.execute("select 1").fetchall(), [(1,)])


step("browse schema")(lambda db: browse(lambda sql: db.execute(sql).fetchall()))


def types(db, mark, binary, first):
    for id, want in (first, dict(VALUES, c_jsonb=Jsonb(VALUES["c_jsonb"]))), (first + 1, NULLS):
        db.execute(f"insert into cc_types values ({', '.join([mark] * 18)})", [id, *want.values()])
    for id, want in (1, VALUES), (2, NULLS), (first, VALUES), (first + 1, NULLS):
        same_row(db.execute(SELECT_TYPES + mark, [id], binary=binary).fetchone(), want)


step("types, text format")(lambda db: types(db, "%t", False, 3))
step("types, binary format")(lambda db: types(db, "%b", True, 5))


@step("prepared statement")
def _(db):
    for id in IDS[:8]:  # the driver switches to a named statement on the sixth run
        eq(db.execute("select amount from cc_orders where id = %s", [id]).fetchall(), [(id * 10,)])
    with db.transaction(force_rollback=True):  # and deallocates after a rollback
        eq(db.execute("select 1").fetchall(), [(1,)])


@step("pipeline")
def _(db):
    with db.pipeline():
        cursors = [db.execute("select amount from cc_orders where id = %s", [id]) for id in (1, 2, 3)]
        eq([cursor.fetchone()[0] for cursor in cursors], [10, 20, 30])


@step("named cursor with a parameter")
def _(db):
    with db.transaction(), db.cursor("ids") as cursor:
        cursor.execute("select id from cc_orders where id > %s order by id", [5])
        eq([[id for id, in cursor.fetchmany(15)] for _ in range(3)], [IDS[5:20], IDS[20:], []])


@step("row-by-row stream")
def _(db):
    eq([id for id, in db.cursor().stream(SELECT_IDS)], IDS)


@step("COPY in and out")
def _(db):
    with db.cursor().copy("copy cc_copy from stdin") as copy:
        for row in COPY_ROWS:
            copy.write_row(row)
    with db.cursor().copy(f"copy ({SELECT_COPY}) to stdout (format binary)") as copy:
        copy.set_types(["int4", "text"])
        eq(list(copy.rows()), COPY_ROWS)


@step("error, then recover")
def _(db):
    eq(error_of(lambda: db.execute(MISSING + " where id = %s", [1])).sqlstate, "42P01")
    eq(error_of(lambda: db.execute("select id from cc_orders where id = %s", ["x"])).sqlstate, "22P02")
    eq(db.execute("select 1").fetchall(), [(1,)])


@step("cancel")
def _(db):
    after(0.5, db.cancel)
    eq(error_of(lambda: db.execute(SLOW_SQL)).sqlstate, "57014")
    eq(db.execute("select 1").fetchall(), [(1,)])


main(lambda function: function(psycopg.connect(autocommit=True)))
