import asyncio
import io
import time
import asyncpg
from common import (
    COPY_CSV, COPY_ROWS, IDS, JSON_TEXT, MISSING, NULLS, SELECT_COPY, SELECT_IDS, SELECT_TYPES, SLOW_SQL, VALUES,
    browse, eq, error_of, main, same_row, step,
)

loop = None  # one per step; wait() keeps the steps in plain sequential style


def wait(awaitable):
    return loop.run_until_complete(awaitable)


def rows(db, sql, *args):
    return [tuple(row) for row in wait(db.fetch(sql, *args))]


@step("connect")
def _(db):
    eq(db.get_server_version().major >= 10, True, "server version")
    eq(rows(db, "select 1"), [(1,)])


step("browse schema")(lambda db: browse(lambda sql: rows(db, sql)))


@step("types, binary format")
def _(db):
    values = dict(VALUES, c_jsonb=JSON_TEXT)
    marks = ", ".join(f"${n}" for n in range(1, 19))
    wait(db.executemany(f"insert into cc_types values ({marks})", [(3, *values.values()), (4, *NULLS.values())]))
    for id, want in enumerate([values, NULLS] * 2, 1):
        same_row(rows(db, SELECT_TYPES + "$1", id)[0], want)


@step("prepared statement, inferred parameter types")
def _(db):
    statement = wait(db.prepare("select id from cc_orders where customer = $1 and amount > $2 order by id limit $3"))
    eq([type.name for type in statement.get_parameters()], ["text", "numeric", "int8"])
    eq([row[0] for row in wait(statement.fetch("ann", 100, 2))], [11, 13])
    eq([row[0] for row in wait(statement.fetch("bob", 200, 5))], [22, 24])


@step("array parameter (driver looks the type up)")
def _(db):
    eq(rows(db, "select id from cc_orders where id = any($1) order by id", [3, 1, 99]), [(1,), (3,)])


@step("portal cursor")
def _(db):
    wait(db.transaction().start())
    cursor = wait(db.cursor(SELECT_IDS))
    eq([row[0] for row in wait(cursor.fetch(10))], IDS[:10])
    eq(rows(db, "select 1"), [(1,)], "another query while the portal is suspended")
    eq([row[0] for row in wait(cursor.fetch(99))], IDS[10:])


@step("COPY in and out")
def _(db):
    eq(wait(db.copy_records_to_table("cc_copy", records=COPY_ROWS)), "COPY 3")
    out = io.BytesIO()
    eq(wait(db.copy_from_query(SELECT_COPY, output=out, format="csv")), "COPY 3")
    eq(out.getvalue().decode(), COPY_CSV)


@step("pool resets a connection")
def _(db):
    pool = wait(asyncpg.create_pool(min_size=1, max_size=1, loop=loop))
    eq([wait(pool.fetchval("select $1::int4", n)) for n in (1, 2)], [1, 2])


@step("error, then recover")
def _(db):
    eq(error_of(lambda: rows(db, MISSING)).sqlstate, "42P01")
    eq(rows(db, "select 1"), [(1,)])


@step("cancel")
def _(db):
    start = time.monotonic()
    eq(type(error_of(lambda: wait(db.fetch(SLOW_SQL, timeout=0.5)))), asyncio.TimeoutError)
    eq(rows(db, "select 1"), [(1,)])
    eq(time.monotonic() - start < 10, True, "the server stopped the query")


def call(function):
    global loop
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    function(wait(asyncpg.connect()))


main(call)
