CREATE TABLE strikes AS SELECT * FROM 'data/birdstrikes.csv';

-- What the table holds.
SELECT count(*) AS strikes, min("Flight Date") AS earliest, max("Flight Date") AS latest,
       count(DISTINCT "Airport Name") AS airports, sum("Cost Total $") AS dollars
FROM strikes;

-- A histogram of speed, in bins of 50 knots.
SELECT "Speed IAS in knots" // 50 * 50 AS knots, count(*) AS strikes
FROM strikes WHERE "Speed IAS in knots" IS NOT NULL GROUP BY knots ORDER BY knots;

-- The costliest species.
SELECT "Wildlife Species" AS species, count(*) AS strikes, sum("Cost Total $") AS dollars
FROM strikes GROUP BY species ORDER BY dollars DESC LIMIT 5;

-- A search box: gulls, by month.
SELECT extract(month FROM "Flight Date") AS month, count(*) AS strikes
FROM strikes WHERE "Wildlife Species" ILIKE '%gull%' GROUP BY month ORDER BY month;
