-- The runner fills in the data directory, the format and, for CSV, the options for a header and doubled quotes.
CREATE VIEW couriers AS FROM read_$format('$data/$format/couriers/*', $options auto_detect = false, columns = {
  courier: 'TEXT', fleet: 'TEXT', hired_on: 'DATE', commission: 'DECIMAL(4, 3)'});

CREATE VIEW trips AS FROM read_$format('$data/$format/trips/*', $options auto_detect = false, columns = {
  trip_id: 'TEXT', started_at: 'TIMESTAMP', ended_at: 'TIMESTAMP', city: 'TEXT', courier: 'TEXT', vehicle: 'TEXT',
  customer: 'TEXT', shop: 'TEXT', address: 'TEXT', lat: 'DOUBLE', lon: 'DOUBLE', distance_km: 'DOUBLE',
  fare: 'DECIMAL(8, 2)', tip: 'DECIMAL(8, 2)', rating: 'INTEGER', prepaid: 'BOOLEAN', status: 'TEXT', note: 'TEXT'});
