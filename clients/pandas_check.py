import pandas as pd
import sqlalchemy as sa
from common import IDS, SELECT_IDS, SELECT_TYPES, TEXT, TOTALS, VALUES, eq, main, same_row, step


@step("read_sql with a parameter")
def _(engine):
    frame = pd.read_sql(sa.text("select id, amount from cc_orders where id > :n order by id"), engine, params={"n": 23})
    eq(frame.to_dict("list"), {"id": [24, 25], "amount": [240.0, 250.0]})


@step("read_sql_table of a materialized view")
def _(engine):
    eq(sorted(pd.read_sql_table("cc_totals", engine).itertuples(index=False, name=None)), TOTALS)


@step("types")
def _(engine):
    frame = pd.read_sql(SELECT_TYPES + "1", engine, coerce_float=False)
    same_row(frame.to_dict("records")[0].values(), VALUES)
    eq(pd.read_sql(SELECT_TYPES + "2", engine).isna().values.tolist(), [[True] * len(VALUES)])


@step("chunks")
def _(engine):
    db = engine.connect().execution_options(stream_results=True)
    eq([chunk["id"].tolist() for chunk in pd.read_sql(SELECT_IDS, db, chunksize=10)], [IDS[:10], IDS[10:20], IDS[20:]])


@step("to_sql, then replace")
def _(engine):
    frame = pd.DataFrame({"n": [1, 2], "x": [0.5, None], "s": [TEXT, None], "t": [VALUES["c_timestamp"], None]})
    for _ in range(2):
        frame.to_sql("cc_frame", engine, index=False, if_exists="replace")
    pd.testing.assert_frame_equal(pd.read_sql("select * from cc_frame order by n", engine), frame)


main(lambda function: function(sa.create_engine("postgresql+psycopg2://")))
