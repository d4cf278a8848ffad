-- Trades whose distance from the latest quote is unusual for the last two minutes.
WITH priced AS (
  SELECT t.ts, t.symbol, t.price, q.mid, t.price - q.mid AS slip
  FROM 'examples/trades.csv' t
  ASOF JOIN 'examples/quotes.csv' q ON t.symbol = q.symbol AND t.ts >= q.ts
)
SELECT ts, symbol, price, mid,
       round((slip - avg(slip) OVER recent) / stddev(slip) OVER recent, 1) AS z
FROM priced
WINDOW recent AS (PARTITION BY symbol ORDER BY ts
                  RANGE BETWEEN INTERVAL '2' MINUTE PRECEDING AND CURRENT ROW)
QUALIFY abs(z) > 3
ORDER BY ts;
