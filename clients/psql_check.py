import os
import signal
import subprocess
from common import (
    COPY_CSV, COPY_TEXT, IDS, JSON_TEXT, MISSING, SELECT_COPY, SELECT_IDS, SELECT_TOTALS, SELECT_TYPES, SLOW_SQL,
    Skip, TEXT, VALUES, after, eq, main, step,
)

COMMAND = [os.environ["PSQL"], "-X", "-w", "-q", "-A", "-v", "VERBOSITY=verbose"]
ENV = dict(os.environ, PGTZ="UTC")
ROW = ["t", "-32768", "2147483647", "-9223372036854775807", "1.5", "-2.718281828459045", "-12345678901234.000789",
       TEXT, "ünï", r"\x00015c27ff", "1999-12-31", "13:14:15.123456", "2024-02-29 13:14:15.123456",
       "2024-02-29 11:14:15.123456+00", "3 days 04:05:06.789", str(VALUES["c_uuid"]), JSON_TEXT]


def psql(*commands, stdin="", flags=("-t",), errors=()):
    """Returns the output's lines. The SQLSTATEs reported must be exactly `errors`."""
    args = [arg for command in commands for arg in ("-c", command)]
    done = subprocess.run([*COMMAND, *flags, *args], input=stdin, env=ENV, capture_output=True, text=True)
    eq([line.split()[1].rstrip(":") for line in done.stderr.splitlines() if line.startswith("ERROR:")],
       list(errors), done.stderr)
    eq(done.returncode, 0, done.stderr)
    return done.stdout.splitlines()


def shows(command, *starts, without=None):
    def run():
        lines = [line.strip() for line in psql(command, flags=())]
        for start in starts:
            eq(any(line.startswith(start) for line in lines), True, f"a line starting {start!r} in {lines}")
        eq([line for line in lines if without and without in line], [], "unwanted lines")
    return run


@step("connect")
def _():
    eq(psql("select current_user, current_database()", r"\echo :ENCODING"),
       [f"{os.environ['PGUSER']}|{os.environ['PGDATABASE']}", "UTF8"])


TABLE, VIEW, MATVIEW = "public|cc_orders|table|", "public|cc_large|view|", "public|cc_totals|materialized view|"
COLUMNS = ["id|integer||not null|", "customer|character varying(20)||not null|", "amount|numeric(12,2)|||"]
for command, starts, without in [
    (r"\d", [TABLE, VIEW, MATVIEW], None),
    (r"\dt", [TABLE], "cc_totals"),
    (r"\dt+ public.cc_o*", [TABLE], "cc_types"),
    (r"\dv", [VIEW], "cc_orders"),
    (r"\dm", [MATVIEW], "cc_orders"),
    (r"\di", ["public|cc_orders_pkey|index|"], None),
    (r"\dn", ["public|"], "pg_catalog"),
    (r"\du", [os.environ["PGUSER"] + "|"], None),
    (r"\df", ["Schema|Name|Result data type|"], None),
    (r"\d cc_orders", ['Table "public.cc_orders"', *COLUMNS, '"cc_orders_pkey" PRIMARY KEY'], None),
    (r"\d+ cc_orders", [*COLUMNS, '"cc_orders_pkey" PRIMARY KEY'], None),
    (r"\d+ cc_large", ['View "public.cc_large"', "amount|numeric(12,2)|", "View definition:"], None),
    (r"\d cc_totals", ['Materialized view "public.cc_totals"', "orders|bigint|", "total|numeric|"], None),
    (r"\d+ cc_totals", ["orders|bigint|", "View definition:"], None),
]:
    step(command)(shows(command, *starts, without=without))


@step(r"\l")
def _():
    client, server = (int(n) // 10000 for n in psql(r"\echo :VERSION_NUM :SERVER_VERSION_NUM")[0].split())
    if client in (15, 16) and server >= 17:
        raise Skip(f"psql {client} reads a pg_database column that PostgreSQL 17 renamed; set PSQL to a newer psql")
    shows(r"\l", os.environ["PGDATABASE"] + "|")()


@step("read view and materialized view")
def _():
    eq(psql("select * from cc_large order by id", SELECT_TOTALS),
       ["24|240.00", "25|250.00", "ann|13|1690.00", "bob|12|1560.00"])


@step("types, exact text form")
def _():
    literals = ", ".join("'" + value.replace("'", "''") + "'" for value in ROW)
    eq(psql(r"\pset null NULL", f"insert into cc_types values (3, {literals})", *(SELECT_TYPES + n for n in "123")),
       ["|".join(ROW), "|".join(["NULL"] * len(ROW)), "|".join(ROW)])


@step("several statements in one query")
def _():
    eq(psql("select 1; select 'a;b';; select 3", ";"), ["1", "a;b", "3"])


@step("PREPARE and EXECUTE")
def _():
    eq(psql("prepare p (int) as select amount from cc_orders where id = $1", "execute p (2)", "execute p (3)",
            "deallocate p"), ["20.00", "30.00"])


@step(r"\gdesc")
def _():
    eq(psql(stdin=r"select id, amount from cc_orders \gdesc"), ["id|integer", "amount|numeric(12,2)"])


@step("FETCH_COUNT")
def _():
    eq(psql(r"\set FETCH_COUNT 10", SELECT_IDS), [str(n) for n in IDS])


@step(r"\copy in and out")
def _():
    eq(psql(r"\copy cc_copy from pstdin csv", rf"\copy ({SELECT_COPY}) to stdout", stdin=COPY_CSV),
       COPY_TEXT.splitlines())


@step("error, then recover")
def _():
    eq(psql(MISSING, "selec 1", "begin", MISSING, "select 1", "rollback", "select 2",
            errors=["42P01", "42601", "42P01", "25P02"]), ["2"])


@step("Ctrl-C")
def _():
    child = subprocess.Popen([*COMMAND, "-t", "-c", "select 1", "-c", SLOW_SQL], env=ENV, text=True,
                             stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    child.stdout.readline()
    after(0.5, lambda: child.send_signal(signal.SIGINT))
    stderr = child.communicate(timeout=10)[1]
    eq("57014" in stderr, True, stderr)


main(lambda function: function())
