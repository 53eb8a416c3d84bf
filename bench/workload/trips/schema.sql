-- The runner fills in the data directory and the format.
CREATE TABLE couriers (courier text PRIMARY KEY, fleet text, hired_on date, commission numeric(4, 3))
WITH (connector = 'file', path = '$data/$format/couriers/*', format = '$format');

CREATE STREAM trips (
  trip_id text, started_at timestamp, ended_at timestamp, city text, courier text, vehicle text, customer text,
  shop text, address text, lat double precision, lon double precision, distance_km double precision,
  fare numeric(8, 2), tip numeric(8, 2), rating integer, prepaid boolean, status text, note text,
  WATERMARK FOR started_at AS started_at - INTERVAL '1 minute'
) WITH (connector = 'file', path = '$data/$format/trips/*', format = '$format');
