-- The service may fail 0.1% of its requests. The alert fires while it spends that budget more than
-- 14.4 times too fast, over both the last five minutes and the last hour.
WITH minutes AS (
  SELECT time_bucket(INTERVAL '1' MINUTE, ts) AS minute,
         sum(requests) AS requests, sum(errors) AS errors
  FROM 'examples/counters.csv'
  GROUP BY ALL
), rates AS (
  SELECT minute,
         sum(errors) OVER last_5m / sum(requests) OVER last_5m / 0.001 AS burn_5m,
         sum(errors) OVER last_1h / sum(requests) OVER last_1h / 0.001 AS burn_1h
  FROM minutes
  WINDOW last_5m AS (ORDER BY minute RANGE BETWEEN INTERVAL '4' MINUTE PRECEDING AND CURRENT ROW),
         last_1h AS (ORDER BY minute RANGE BETWEEN INTERVAL '59' MINUTE PRECEDING AND CURRENT ROW)
), states AS (
  SELECT *, burn_5m > 14.4 AND burn_1h > 14.4 AS firing FROM rates
)
SELECT minute, if(firing, 'starts', 'clears') AS alert,
       round(burn_5m, 1) AS burn_5m, round(burn_1h, 1) AS burn_1h
FROM states
QUALIFY firing <> lag(firing, 1, false) OVER (ORDER BY minute);
