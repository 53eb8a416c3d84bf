-- The runner fills in the data directory. The files have their own types.
CREATE VIEW couriers AS FROM read_parquet('$data/parquet/couriers/*');

CREATE VIEW trips AS FROM read_parquet('$data/parquet/trips/*');
