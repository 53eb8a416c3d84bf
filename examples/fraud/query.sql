-- Fraud patterns: three rules over each card's payments, in the order in which they were made.
-- In this folder: streamsql run query.sql

CREATE STREAM payments (
  card text, status text, amount numeric, country text, ts timestamp,
  WATERMARK FOR ts AS ts - INTERVAL '5 seconds'
) WITH (connector = 'file', path = 'payments.csv');

-- Guessing the limit: three or more declines and then an approval, in under five minutes.
-- Card c1's last decline is logged after its approval, and still counts. Card c3 is too slow.
CREATE VIEW guessing AS
SELECT * FROM payments MATCH_RECOGNIZE (
  PARTITION BY card ORDER BY ts
  MEASURES approved.ts AS ts, count(declined.*) AS declines, approved.amount AS got
  PATTERN (declined{3,} approved) WITHIN INTERVAL '5 minutes'
  DEFINE declined AS status = 'declined', approved AS status = 'approved'
);

-- Trying a stolen card: a tiny payment, and then at least two that each more than double the one before.
CREATE VIEW escalating AS
SELECT * FROM payments MATCH_RECOGNIZE (
  PARTITION BY card ORDER BY ts
  MEASURES LAST(larger.ts) AS ts, probe.amount AS smallest, LAST(larger.amount) AS largest
  PATTERN (probe larger{2,}) WITHIN INTERVAL '10 minutes'
  DEFINE probe AS amount < 2, larger AS amount > 2 * PREV(amount)
);

-- Impossible travel: another country within an hour of the card's last payment.
CREATE VIEW travelling AS
SELECT * FROM (
  SELECT card, ts, country, lag(country) OVER by_card AS origin, ts - lag(ts) OVER by_card AS took
  FROM payments
  WINDOW by_card AS (PARTITION BY card ORDER BY ts)
) WHERE country <> origin AND took < INTERVAL '1 hour';

-- An alert is final, so this query could feed a webhook or any other sink.
CREATE MATERIALIZED VIEW alerts AS
SELECT card, ts, format('%s declines, then %s approved', declines, got) AS reason FROM guessing
UNION ALL
SELECT card, ts, format('amounts rose from %s to %s', smallest, largest) FROM escalating
UNION ALL
SELECT card, ts, format('%s to %s in %s', origin, country, took) FROM travelling
EMIT ON WINDOW CLOSE;

SELECT * FROM alerts ORDER BY ts;
