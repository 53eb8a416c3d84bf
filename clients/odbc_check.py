import os
import pyodbc
from common import (
    IDS, JSON_TEXT, MISSING, NULLS, SELECT_IDS, SELECT_TOTALS, SELECT_TYPES, SLOW_SQL, TOTALS, VALUES, after, eq,
    error_of, main, same_row, step,
)


def connect(options=""):
    """Driver defaults, so autocommit is off and the driver wraps statements in savepoints."""
    env = os.environ  # libpq, under the driver, reads PGPASSWORD
    return pyodbc.connect(f"Driver={{PostgreSQL Unicode}};Server={env['PGHOST']};Port={env['PGPORT']};"
                          f"Database={env['PGDATABASE']};Uid={env['PGUSER']};BoolsAsChar=0;{options}")


def rows(db, sql, *args):
    return [tuple(row) for row in db.execute(sql, *args)]


@step("connect")
def _(db):
    eq(db.getinfo(pyodbc.SQL_DBMS_NAME), "PostgreSQL")
    eq(rows(db, "select 1"), [(1,)])


@step("SQLTables")
def _(db):
    kinds = {row.table_name: row.table_type for row in db.cursor().tables(schema="public")}
    eq([kinds.get(name) for name in ("cc_orders", "cc_large", "cc_totals")], ["TABLE", "VIEW", "MATVIEW"])


@step("SQLColumns")
def _(db):
    eq([(c.column_name, c.type_name, c.column_size, c.nullable) for c in db.cursor().columns("cc_orders")],
       [("id", "int4", 10, 0), ("customer", "varchar", 20, 0), ("amount", "numeric", 12, 1)])
    eq([c.column_name for c in db.cursor().columns("cc_totals", schema="public")], ["customer", "orders", "total"])


@step("SQLPrimaryKeys, SQLForeignKeys, SQLStatistics")
def _(db):
    eq([row.column_name for row in db.cursor().primaryKeys("cc_orders", schema="public")], ["id"])
    eq(db.cursor().foreignKeys(foreignTable="cc_orders", foreignSchema="public").fetchall(), [])
    eq([row.column_name for row in db.cursor().statistics("cc_orders", schema="public")], ["id"])


@step("types")
def _(db):
    # Through this driver timestamps have no zone, and intervals and JSON are strings.
    want = dict(VALUES, c_timestamptz=VALUES["c_timestamptz"].replace(tzinfo=None),
                c_interval="3 days 04:05:06.789", c_jsonb=JSON_TEXT)
    pyodbc.native_uuid = True
    db.execute("set time zone 'UTC'")
    sent = dict(want, c_time="13:14:15.123456")  # pyodbc drops the fraction of a time parameter
    for id, values in (3, sent), (4, NULLS):
        eq(db.execute(f"insert into cc_types values ({', '.join('?' * 18)})", id, *values.values()).rowcount, 1)
    db.commit()
    for id, values in enumerate([want, NULLS] * 2, 1):
        same_row(rows(db, SELECT_TYPES + "?", id)[0], values)


@step("prepared statement")
def _(db):
    cursor = db.cursor()
    eq([cursor.execute("select amount from cc_orders where id = ?", id).fetchval() for id in (1, 2, 3)], [10, 20, 30])


@step("UseDeclareFetch cursor")
def _(db):
    eq([id for id, in rows(connect("UseDeclareFetch=1;Fetch=10"), SELECT_IDS)], IDS)


@step("error, then recover inside the transaction")
def _(db):
    eq(rows(db, SELECT_TOTALS), TOTALS)
    eq(error_of(lambda: rows(db, MISSING)).args[0], "42P01")
    eq(rows(db, SELECT_TOTALS), TOTALS)


@step("cancel")
def _(db):
    cursor = db.cursor()
    after(0.5, cursor.cancel)
    eq(error_of(lambda: cursor.execute(SLOW_SQL)).args[0], "57014")
    db.rollback()
    eq(rows(db, "select 1"), [(1,)])


main(lambda function: function(connect()))
