CREATE TABLE flights AS SELECT * FROM 'data/flights-3m.parquet';

-- What the table holds.
SELECT count(*) AS flights, min(date) AS earliest, max(date) AS latest,
       count(DISTINCT origin) AS origins, count(DISTINCT destination) AS destinations,
       sum(distance) AS miles, max(delay) AS worst_delay
FROM flights;

-- A filtered count.
SELECT count(*) AS flights FROM flights WHERE delay > -2;

-- A histogram of distance, in bins of 125 miles.
SELECT distance // 125 AS bin, count(*) AS flights
FROM flights WHERE delay BETWEEN -10 AND 60
GROUP BY bin ORDER BY bin LIMIT 10;

-- The busiest airports.
SELECT origin, count(*) AS flights, round(avg(delay), 2) AS mean_delay
FROM flights GROUP BY origin ORDER BY flights DESC LIMIT 5;

-- The busiest routes.
SELECT origin, destination, count(*) AS flights, round(avg(delay), 2) AS mean_delay,
       max(distance) AS miles
FROM flights GROUP BY origin, destination ORDER BY flights DESC LIMIT 5;

-- The longest delays.
SELECT * FROM flights ORDER BY delay DESC LIMIT 10;

-- Punctuality by month.
SELECT date_trunc('month', date)::DATE AS month, count(*) AS flights,
       count(*) FILTER (WHERE delay > 15) AS late,
       round(avg(delay) FILTER (WHERE delay > 15), 1) AS mean_when_late
FROM flights GROUP BY month ORDER BY month;

-- The worst hours to leave Chicago in June.
SELECT extract(hour FROM date) AS hour, count(*) AS flights,
       round(100 * count(*) FILTER (WHERE delay > 15) / count(*), 1) AS percent_late
FROM flights WHERE origin = 'ORD' AND date >= DATE '2001-06-01'
GROUP BY hour HAVING count(*) > 100 ORDER BY percent_late DESC LIMIT 5;

-- A search box: airports with "la" in their code, in any case.
SELECT origin, count(*) AS flights
FROM flights WHERE origin ILIKE '%la%' GROUP BY origin ORDER BY flights DESC LIMIT 5;
