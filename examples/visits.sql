-- Visits end after half an hour of silence. Each counts for the day on which it began.
CREATE VIEW clicks AS
  SELECT c.ts, c.user, c.page, u.plan
  FROM 'examples/clicks.jsonl.gz' c JOIN 'examples/users.csv' u ON c.user = u.user;

CREATE VIEW visits AS
  SELECT window_start, plan, count(DISTINCT page) AS pages
  FROM SESSION(TABLE clicks PARTITION BY (user, plan), DESCRIPTOR(ts), INTERVAL '30' MINUTE)
  GROUP BY window_start, window_end, user, plan;

SELECT date_trunc('day', window_start) AS day, plan,
       count(*) AS visits, count(*) FILTER (WHERE pages = 1) AS bounces
FROM visits
GROUP BY ALL
ORDER BY day, plan;
