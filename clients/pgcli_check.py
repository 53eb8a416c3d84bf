import os
import tempfile
import pexpect
from pgcli.pgexecute import PGExecute
from pgspecial.main import PGSpecial
from common import MISSING, SELECT_TOTALS, TOTALS, eq, error_of, main, step


def run(db, text):
    return [tuple(row) for result in db.run(text, PGSpecial()) for row in result[1] or []]


@step("start in a terminal and query")
def _(db):
    with tempfile.TemporaryDirectory() as home:
        env = dict(os.environ, HOME=home, XDG_CONFIG_HOME=home, PAGER="cat", TERM="xterm", PROMPT_TOOLKIT_NO_CPR="1")
        child = pexpect.spawn("pgcli", ["-w", "--prompt", "ready>"], env=env, encoding="utf-8", timeout=15)
        child.expect_exact("ready>")
        child.send("select total from cc_totals where customer = 'ann';\r")
        child.expect_exact("1690.00")
        child.close(force=True)


@step("completion: schemas and databases")
def _(db):
    eq(db.search_path(), ["pg_catalog", "public"])
    eq("public" in db.schemata(), True)
    eq(os.environ["PGDATABASE"] in db.databases(), True)


@step("completion: relations and columns")
def _(db):
    eq(("public", "cc_orders") in list(db.tables()), True)
    eq({("public", "cc_large"), ("public", "cc_totals")} <= set(db.views()), True)
    eq([row[2:4] for row in db.table_columns() if row[1] == "cc_orders"],
       [("id", "integer"), ("customer", "character varying"), ("amount", "numeric")])
    eq([row[2] for row in db.view_columns() if row[1] == "cc_totals"], ["customer", "orders", "total"])


@step("completion: keys, types and functions")
def _(db):
    eq([key for key in db.foreignkeys() if key.childtable == "cc_orders"], [])
    eq([name for _, name in db.datatypes() if name.startswith("cc_")], [])
    eq("count" in {function.func_name for function in db.functions()}, True)


@step(r"\dt, \dm and \d cc_orders")
def _(db):
    eq(("public", "cc_orders", "table") in [row[:3] for row in run(db, r"\dt")], True)
    eq(("public", "cc_totals", "materialized view") in [row[:3] for row in run(db, r"\dm")], True)
    eq([row[:2] for row in run(db, r"\d cc_orders")],
       [("id", "integer"), ("customer", "character varying(20)"), ("amount", "numeric(12,2)")])


@step("error, then recover")
def _(db):
    eq(error_of(lambda: run(db, MISSING)).sqlstate, "42P01")
    eq(run(db, SELECT_TOTALS), TOTALS)


main(lambda function: function(PGExecute(*map(os.environ.get, "PGDATABASE PGUSER PGPASSWORD PGHOST PGPORT".split()))))
