import sqlalchemy as sa
from common import IDS, MISSING, NULLS, SELECT_IDS, SELECT_TOTALS, TOTALS, VALUES, eq, error_of, main, same_row, step


def reflect(db, name):
    return sa.Table(name, sa.MetaData(), autoload_with=db)


@step("connect")
def _(db):
    eq((db.dialect.default_schema_name, db.dialect.server_version_info >= (10,)), ("public", True))


@step("inspector: schemas, tables and views")
def _(db):
    inspector = sa.inspect(db)
    eq("public" in inspector.get_schema_names(), True)
    eq({"cc_orders", "cc_types"} <= set(inspector.get_table_names("public")), True)
    matviews = getattr(inspector, "get_materialized_view_names", list)()  # a call of its own from 2.0 on
    eq({"cc_large", "cc_totals"} <= {*inspector.get_view_names(), *matviews}, True)
    eq([inspector.has_table(name) for name in ("cc_orders", "cc_missing")], [True, False])
    eq("cc_orders" in inspector.get_view_definition("cc_large"), True)


@step("inspector: columns and keys")
def _(db):
    inspector = sa.inspect(db)
    eq([(c["name"], str(c["type"]), c["nullable"]) for c in inspector.get_columns("cc_orders")],
       [("id", "INTEGER", False), ("customer", "VARCHAR(20)", False), ("amount", "NUMERIC(12, 2)", True)])
    eq([c["name"] for c in inspector.get_columns("cc_totals", "public")], ["customer", "orders", "total"])
    eq(inspector.get_pk_constraint("cc_orders")["constrained_columns"], ["id"])
    for kind in "foreign_keys", "indexes", "unique_constraints", "check_constraints":
        eq(getattr(inspector, "get_" + kind)("cc_orders"), [], kind)


@step("types, through a reflected table")
def _(db):
    table = reflect(db, "cc_types")
    values = dict(VALUES)
    if not table.c.c_uuid.type.as_uuid:
        values["c_uuid"] = str(values["c_uuid"])
    db.execute(table.insert(), [dict(values, id=3), dict(NULLS, id=4, c_jsonb=None)])
    for id, want in enumerate([values, NULLS] * 2, 1):
        same_row(db.execute(table.select().where(table.c.id == id)).one()[1:], want)


@step("stream_results")
def _(db):
    result = db.execution_options(stream_results=True).execute(sa.text(SELECT_IDS))
    eq([[id for id, in part] for part in result.partitions(10)], [IDS[:10], IDS[10:20], IDS[20:]])


@step("error, then recover")
def _(db):
    eq(error_of(lambda: db.execute(sa.text(MISSING))).orig.pgcode, "42P01")
    db.rollback()
    eq(db.execute(sa.text(SELECT_TOTALS)).all(), TOTALS)


main(lambda function: function(sa.create_engine("postgresql+psycopg2://", future=True).connect()))
