-- Each line is a query that must give DuckDB's names, types and rows. The order of the rows
-- counts, so a query whose order is open has one row or sorts.

-- Literals.
select 1, -1, - 1, -(1), -(-1), 1.50, .5, 1., 1e3, 1.5e-7, -1.5, 1_000, 00.10, -0e0
select 2147483647, 2147483648, -2147483648, -9223372036854775808, 9223372036854775808
select 1234567890123456789012345678901234567890, 0.12345678901234567890123456789012345678
select 'a''b', '', 'é', true, false, null
select date '2020-02-29', timestamp '2020-02-29 01:02:03.5', int '7', timestamp_ns '2020-01-01'
select timestamp without time zone '2020-01-01 10:00', '2020-01-02 03:04:05+02'::timestamp

-- Precedence.
select 2 + 3 * 4, 2 ** 3 ** 2, -2 ** 2, 2 ^ -1, 7 // 2 * 2, 7 % 4 % 2, 1 - 2 - 3, -7 // 2, -1::int
select -k ** 2, +k, - -k, k<-1, k>=-1, k*-1 from t
select not k = 1, not k < 2, not k in (1), not k is null, not not b, not k between 1 and 2 from t
select b or b and not b, (b and b) and (b and b), k = 1 is null, k + 1 between 2 and 3 and b from t
select k isnull, k notnull, k not null, b is true, b is not false, b is unknown, k == 1, k != 1 from t
select k is distinct from 1, k is not distinct from null, not k is distinct from 2 from t

-- Literals adapt, and other constants do not.
select k::tinyint + 1, k::tinyint + (1 + 1), k::tinyint + 300, k::utinyint + -1 from t
select k::bigint + '1', x / 2, price + '1', k = '1.4', price = '1.504', d = '2020-01-31 10:00' from t
select coalesce(k::tinyint, 1), coalesce(1, 2, k::tinyint), coalesce(null, 1, k::tinyint) from t
select case when b then 1 else k::tinyint end, case when b then 1 when k = 2 then k::tinyint end from t
select 1 as one, one + 1::tinyint
select a + 1::tinyint, n + 1::tinyint, coalesce(n, 'x'), n from (select 1 a, null n)
select null + null, -null, abs(null), sum(null), avg(null), min(null), count(null), null = null
select price + null, price * null::int, round(price, null), abs(null::decimal), floor(null::decimal) from t

-- Functions and conditions.
select k in (1, 2), k not in (1, null), k in (null), k in (1, x), s in ('a', 'z'), k in (1.5, 2) from t
select d in ('2020-01-31', date '1999-12-31'), x in ('nan'::double, 0), null in (1), k in (1, 2,) from t
select k between 1 and 2, k not between 2 and null, s between 'a' and 'b', d between '2000-01-01' and ts from t
select case k when 1 then 'one' when null then 'none' else s end, case when k then 1 end from t
select if(b, 1, 2.5), ifnull(s, '?'), nullif(k, 2), nullif(s, 'a'), coalesce(k), least(k, null, x) from t
select isnan(x), isinf(x), isfinite(x), isfinite(k), ceiling(x), power(k, 2), mod(k, 2), ABS(k) from t
select pi(), radians(k), degrees(x), log(100), LOG10('1000'), log2(8::float), log(2, 8), exp(null), atan2(0, -1) from t
select round(x, k), round(price, 1), round(k * 15, -1), round(price, -1), floor(k), sqrt('4') from t
select extract(YEARS from ts), extract('month' from d), extract(DOW from d), extract(centuries from d) from t
select date_part('Hour', ts), datepart('yr', d), datetrunc('mon', d), DATE_TRUNC('week', ts) from t
select year(d), month(d), day(d), hour(ts), minute(ts), second(ts), week(d), quarter(d), epoch(ts) from t
select epoch_ms(-1), epoch_ms(null::int), d between date '2000-01-01' and epoch_ms(1609632000001) from t
select count(*) from t where ts between epoch_ms(-14182940000) and epoch_ms(1580515198250)
select dayofweek(d), weekday(d), isodow(d), dayofmonth(d), dayofyear(d), weekofyear(d), isoyear(d) from t
select d + 1, 1 + d, d - k, d - date '2000-01-01', d < ts, ts::date from t
select k::int1, k::int2, k::int4, k::int8, k::long, k::uint8, k::real, k::float(30), k::bool from t
select k::decimal, k::numeric(5), x::double precision, s::varchar(3), k::text, d::datetime from t

-- Aggregates.
select count(*), count(), COUNT(1), count(t.*), count(s), count(distinct k), count(distinct 1) from t
select sum(k), sum(all k), sum(distinct k), sum(b), sum(price), sum(1), mean(k), avg(distinct k) from t
select min(s), max(s), min(b), max(d), min(ts), max(x), min(distinct k), max('a') from t
select sum(k) filter (where b), count(*) filter (k > 1), min(s) filter (where false) from t
select count(*), sum(k), min(s), avg(k), 5 from t where false
select count(*), sum(2)
select max(k) - min(k), sum(k) / count(*), case when count(*) > 1 then max(s) end from t

-- Names and aliases.
select K, t.S, (b), "x", T."PRICE", K + 1, t.k + 1 from T
select "a b" + 1, "Year" + 1, "select" + 1, "é" + 1, "q""q" + 1, value + 1 from (select 1 "a b", 2 "Year", 3 "select", 4 "é", 5 "q""q", 6 as value)
select k as from, k as 'quoted', twice: k * 2, k plain, from t
select *, u.* from t as u
select * exclude (k, s), * exclude x from t
select u.one, u.two, x from t u(one, two)
select * from (select 1 a, 2 a, 3 A, 4 a_1)
select k, k from main.t
select k + 1 as j, j * 2, j from t where j > 2
select k + 1 as k, k + 1 from t where k = 1
select sum(k) as total, total + 1 from t
select /* a /* nested */ comment */ 1 -- and another

-- GROUP BY and HAVING.
select k + 1 as j, count(*) from t group by j having j > 2 order by j + 1
select k % 2, b, sum(k) from t group by 2, 1 order by 1, 2
select (k + 1) * 2, count(*) from t group by k + 1 order by all
select k // 2 as k, count(*) from t group by k order by all
select k + 1 as k from t group by k having k = 1
select k + 1 as k from t group by k + 1 having k + 1 = 2
select k + 1 as k, t.k from t group by all having k = 2
select sum(k) + 5 as k from t having k > 6
select b, count(s) as s from t group by b having s > 1 order by b
select count(*) from t group by s order by min(k), s
select s, 5, count(*) from t group by all order by all desc nulls first
select k + null, count(*) from t where false group by all
select 5, count(*) from t where false group by all
select 5, count(*) from t where false group by 1
select 5 from t group by all
select null, count(*) from t group by 1
select count(*) from t group by ()
select 1 from t having true
select 1 from t order by count(*)
select * from t group by all order by all

-- ORDER BY, LIMIT and DISTINCT.
select -k as k from t order by k
select -k as k from t order by k + 0
select k as a, -k as a from t order by a
select x from t order by x desc
select s from t order by s nulls first, 1 + 1
select k from t order by abs(k) nulls first limit 3
select k from t limit 2 offset 1
select k from t offset 1 limit 1 + 1
select k from t limit all offset null
select k from t offset 9
select k from t limit 9223372036854775807 offset 0
select distinct k from t order by -k
select distinct k % 2 as odd, 1 from t order by odd desc limit 2
select distinct count(*) from t group by k order by count(*)
select distinct 1 from t

-- Shapes of query.
from t
from t select s, k where k > 1 order by 2, 1
from t where k and x
table t
select 1 where false
(select k from t) order by k desc limit 1
select unnamed_subquery.k from ((select k from t order by k limit 2))
select count(*) from (select * from t limit 3) where k > 1
select max(n) from (select k, count(*) n from t group by k)
with a as (select k from t), b(j) as materialized (select k + 1 from a) select b.j from b
with t as (select k * 2 as k from t) select * from (with t as (select k + 1 from t) from t)
with unused as (select missing from nowhere) select 1
values (1, 'a'), (2.5, null)
select * from (values (1, date '2020-01-01'), (null, '2021-02-03')) v(n)

-- UNION ALL.
select k, s from t union all select 10 as other, 'z' union all values (null, null)
select k, k from t where k > 2 union all from t select 1.5, x
select 1::tinyint, '2020-01-01', true, null, null union all select 1, date '2020-01-02', 1.5, null, d from t
select 1 a union all select 1.50 union all (select date '2020-01-01' union all select 'x')
(select 1 a union all select 1.50 limit 5) union all select 'x'
select coalesce(n, 'x') from (select null n union all select null)
select k a, s from t union all select k + 1 b, s from t order by b desc, 2 nulls first limit 5 offset 1
select k a, s b from t union all select -k b, s a from t order by b, a
table t union all table t order by all desc limit 3
(select k from t order by k desc limit 2) union all (select k from t offset 3) limit 3
select count(*), 'all' from t union all select count(*), s from t group by s order by all
select k, count(*), sum(x) from (from t union all from t where b) where k > 1 group by k order by k
select distinct k from (select k from t union all select 7) order by k
select count(*) from (from t union all from t where false union all from t limit 7)
with u as (select k from t union all select 0) from u where k < 2 union all from u limit 4
from t where false union all from t where false

-- Subqueries in expressions.
select (select 1), (select max(k) from t), (select k from t where false), (values ('a')), ((select 1) + 1)
select k - (select min(k) from t), price * (select 1.5 where false), k::tinyint + (select 1) from t
select (select null), coalesce((select null), 'x'), (select s from t where false) || 'a'
select s from t where d = (select '2020-01-31') or x > (select avg(k) from t where k < (select max(k) from t))
select k in (select k from t where k > 1), k not in (select k from t where k > 1) from t
select k in (select k from t where k > 2 or k is null), k not in (select null), s in (select null) from t
select k in (select 1 where false), k not in (select 1 where false), null in (select 1 where false) from t
select '1' in (select k from t), 2.0 in (select k from t), null in (select 1), null in (select null)
select x in (select -0e0 union all select 'nan'::double), d in (select ts from t), s in (select upper(s) from t) from t
select k in ((select k from t where b)), k in ((select 1), 3), k in ((select 1) union all (select 3)) from t
select k in (select k from t order by k desc limit 1), k in (select count(*) from t group by s) from t
select exists (from t), not exists (from t where k > 9), exists (select max(k) from t where false), exists (from t offset 5)
select exists (select s from t order by k), exists (select k from t group by k having count(*) > 2), exists ((select 1, 2 limit 0))
select k + (select 1), count(*) from t group by k + (select 1) having count(*) < (select 3) order by 1
select k in (select 1), (select 5), sum(k + (select 1)) filter (k in (select 2)) from t group by all order by all
select (select 1), count(*) from t where false group by all
select count(*) from t where false group by (select 1)
select distinct (select 1), k > (select 1) from t order by 2, (select 7)
select sum((select 2)), count((select k from t where false)), max((select 'a')), count(distinct (select 1)) from t
select case when (select true) then k end, coalesce((select 1 where false), k), least(k, (select 2)) from t
select s like (select 'b%'), regexp_matches(s, (select '^[ab]')), round(x, (select 1)) from t
with u as (select k from t where k > (select 1)) select (select count(*) from u), k from u where k in (from u)
select (select 1) union all select k from (from t where k = (select max(k) from t))
select (select distinct k a from t u where k > 1 and s = 'b' group by k having count(*) > 0 order by k desc nulls first, 1 asc limit 1 offset 0)
select (select j from t as u(j) group by all order by all limit 1), (from (select 1) q), (select count(*) from t group by ())
select (with a as (select 1), b(x) as materialized (select 2) from b), (select 1 union all select 2 union all select 3 limit 1)
select (select u.* exclude (b) from (select 1 a, 2 b) u), (select a from (values (1, 2)) v(a)), (select count(*) from (values (1), (2)))

-- Text
select s like 'b%', s not like '_', s ilike 'B', s not ilike '%É', not s like 'a' from t
select s ~~ 'b%', s ~~* 'B', s !~~ 'a' = true, s !~~* 'A' from t
select s like 'x!%' escape '!', s not ilike '%' escape '', s like 'a' escape null, null like s from t
select s || k || d, 'a' || 1 + 2, s || 'x' like '_x', s || 'a' between 'a' and 'c', null || null from t
select substring('abcde' from 2), substring('abcde' for 2), substring('abcde' for 2 from 3), substr(s, '1') from t
select substring('abc', 0, 0), substring('abc', -10, 2), substring('abc', 0, -1), substring(s, -9, 2) from t
select trim(both 'x' from 'xax'), trim(from ' a '), trim(leading from ' a '), trim('xay', 'xy'), rtrim('a ')
select len(s), char_length(s), character_length(null), lcase(s), ucase(s), lower(null), prefix(s, '') from t
select regexp_matches(s, 'B', 'i'), regexp_matches(s, null), regexp_matches('a.c', '.', 'l') from t
select lower(s), count(*) from t where contains(lower(s), lower('B')) group by lower(s)

-- Time
select ts + interval 1 day, ts - interval '90 minutes', d + interval 1 month, interval 1 year + d, d - interval (k) week from t
select ts + interval '1 year 2 months 3 days 04:05:06.5', ts + '1 day', ts - interval '1 day ago', ts + interval '1.5' second from t
select ts + 2 * interval 1 month, ts + interval 1 hour / 4, ts + -interval 1 quarter, ts + (interval 1 month - interval 1 day) from t
select ts - d, ts - timestamp '2000-01-01', (ts - d)::varchar, ts - d > interval 1 day, epoch(ts - d), hour(ts - d), day(ts - d) from t
select min(ts - d), max(ts - d), count(distinct ts - d), avg(to_seconds(k)) from t
select interval 3 hours, interval '2 days', '01:02:03'::interval, to_minutes(k), to_milliseconds(k), date_add(d, interval 2 days) from t
select time_bucket(interval 15 minutes, ts), time_bucket(interval 1 week, d), time_bucket('3 months', ts) from t
select time_bucket(interval 1 day, ts, interval 6 hours), time_bucket(interval 10 days, d, date '2020-01-05') from t
select time_bucket(interval 1 day, ts::timestamptz, 'Europe/Oslo'), time_bucket(interval 1 hour, ts::timestamptz) from t where k > 1
select date_diff('day', d, ts), datediff('month', d, date '2022-03-01'), date_diff('hour', ts, '2020-02-01'), date_diff('week', d, ts) from t
select strftime(ts, '%Y-%m-%d %H:%M:%S.%g %%'), strftime('%A %b %-d', d), dayname(d), monthname(ts), strftime(ts, '%c|%x|%X|%U|%W|%w|%u') from t
select strptime('3 March 2021 4:05 PM', '%-d %B %Y %I:%M %p'), strptime('2021-03-04 05:06 +0130', '%Y-%m-%d %H:%M %z'), try_strptime(s, '%Y') from t
select epoch(ts), epoch_ms(ts), epoch_us(d), epoch_ns(ts), epoch_ms(k * 1000), to_timestamp(k + 0.5) from t
select timestamptz '2020-06-01 12:00:00+02', '2020-06-01T12:00:00Z'::timestamp with time zone, ts::timestamptz::varchar, ts::timestamptz::date from t
select ts at time zone 'Asia/Tokyo', ts::timestamptz at time zone 'America/Los_Angeles', ts::timestamptz > '2020-01-31 20:00:00-04' from t
select timezone('America/New_York', timestamp '2021-03-14 02:30'), timezone('America/New_York', timestamp '2021-11-07 01:30')
select median(ts::timestamptz), max(ts::timestamptz), date_trunc('month', min(ts::timestamptz)), year(max(ts::timestamptz)) from t
select hour(to_seconds(100000 * k)), day(to_hours(36 * k)), hour(interval '36 hours'), day(interval '1.5 days'), hour(interval '1 week 2 hours'), minute(to_minutes(61)) from t
select time_bucket(interval 24 hour, timestamptz '2024-07-01 04:30', 'America/New_York'), time_bucket('1 day', timestamptz '2024-07-01 04:30', 'America/New_York')
select strftime('1900-02-28 12:30:00.999999789'::timestamp_ns, '%S.%f'), strftime('2000-02-28 23:59:59.999999789'::timestamp_ns, '%c')

-- arg_min and arg_max
select arg_min(s, d), arg_max(s, x), argmax(price, s), min_by(d, ts), max_by(k, price) filter (where not b), arg_min(null, k) from t
select k, arg_max(s, price), count(*) from t group by k order by k
select arg_max(s, k) from t where false

-- Windows
select k, row_number() over (order by d), rank() over (order by k desc nulls first), dense_rank() over (partition by b order by k) from t order by d
select count(*) over (), sum(k) over (order by d rows 1 preceding), sum(k) filter (where b) over (), count(1) over (partition by k) from t order by d
select lag(s) over w, lead(k, 2, -1) over w, lag(k, null) over w, lead(k ignore nulls) over w, lag(k, 0) over w from t window w as (order by d) order by d
select sum(k) over (w order by d), min(s) over (v rows between current row and 1 following) from t window w as (partition by b), v as (partition by b order by ts) order by d
select sum(k) over (order by k range between 1 preceding and 0.5 following), count(*) over (order by d range 400 preceding) from t order by d
select max(k) over (order by d desc range between interval 2 years preceding and current row), sum(price) over (order by k groups 1 preceding) from t order by d
select avg(price) over (order by d rows between 2 preceding and 1 preceding), avg(ts - d) over (partition by d) is null from t order by d
select first_value(s respect nulls) over (order by d), last_value(s) over (order by d), nth_value(s, k) over (order by d), ntile(2) over (order by d) from t order by d
select k, sum(sum(price)) over (order by k), rank() over (order by count(*)) from t group by k having k > 0 order by k
select b, count(*), sum(count(*)) over () from t group by all order by 1
select s, row_number() over (partition by b order by d desc) as n from t qualify n = 1 order by s
from t qualify rank() over (order by k) = 2 order by d
select distinct b, max(k) over (partition by b) from t order by max(k) over (partition by b), b
select s from t order by row_number() over (order by d desc) limit 2
select n + 1 from (select k, row_number() over (order by d) n, lag(s) over (order by s) from t) where k > 1 order by 1
select k from (select k, rank() over (order by s) from t) order by k
select sum(r) over (order by r), r from (select rank() over (order by d) r from t) order by r
select k + 1 as j, sum(j) over (order by d), lag(k, (select 1)) over (order by d) from t order by d
select row_number() over (), sum(1) over (), lag(null) over ()
select rank() over (order by k) from t where false
select a.k, count(*) over (partition by a.k) from t a join t c using (k) order by 1
select (select max(k) over () from t qualify row_number() over (order by d) = 1)
select concat(s, '-', s, null, 7, s), concat('a', 'b', 'c') from t
