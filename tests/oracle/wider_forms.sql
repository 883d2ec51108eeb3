-- Queries over the table of test_sql_forms.py, one on each line.

-- Operators, quotes and calls
select k & 3, k | 4, k << 2, k >> 1, ~k, @(-k), 1 | 2 & 4 << 1, k + 1 & 3, ~k + 1, -k >> 1 from t
select s ~ '[a-z]', s !~ 'a', s similar to 'a|B', s not similar to '.', s ^@ 'a', s ~~~ '?' from t
select s glob '[a-b]', s glob '[!a]*', s glob '*', s glob '\a', s glob '[', 'abcbd' glob 'a*b?' from t
select $$it's$$, $tag$a $$ b$tag$, $A$Mixed$A$, e'a\nb\t\'\\', E'''' as quote
select s.upper().concat('!') as loud, (k + 1).abs(), t.s.length() as size, ('a b').replace(' ', '_') as joined from t
select main.lower(s) as low, main.t.k, position('b' in 'abc'), date(ts), left(s, 1), right(s, -1) from t
select try_cast(s as integer), try_cast(price * 2 as tinyint), try_cast(x as bigint), try_cast(k as text) from t
select try_cast('x' as date), try_cast('12' as int), try_cast(null as int), try_cast('1 day' as interval), try(1 // 0)
select try_cast(k || s as integer), try_cast(k || '' || k as integer), try(ln(k - 2)) from t
select count(try_cast(k || if(b, '', s) as int)), sum(try(k::tinyint * 60::tinyint)) from t
select k from t where try_cast(s || k as int) is null and try_cast(price * 2 as tinyint) > 0
select extract(yearweek from d), extract(era from ts), date_part('julian', ts) from t
from t order by k, s fetch first 2 rows only
from t order by k, s offset 1 row fetch next row only
(from t fetch first (1 + 1) rows only) union all (from t limit 1)

-- Rows
select (k, s) = (2, 'b'), (k, s) != (2, 'b'), (k, s) < (2, 'a'), (k, s) >= (2, 'b'), row(k, s) <= (null, 'a') from t
select (k, b) in ((2, true), (null, null)), (k, b) not in ((1, false), (3, true)), (k, s) between (1, 'b') and (2, 'b') from t
select (k, s) is distinct from (null, null), (k, x) > (2, 0) from t
select count(distinct (k, b)), count(distinct (k, s)) filter (b), count(distinct row(b, 1)), count(distinct (1, null)) from t
select b, count(distinct (k, x > 0)), (select count(distinct (k, s)) from t where b = u.b) as own from t u group by rollup (b) order by all
select s from t where (k, price) in (select k, max(price) from t group by k)
select s from t where (k, s) in (select 1, 'a') or ((k + 1, s) in (select 1, 'a') or (k - 1, s) in (values (1, 'B')))
select s from t where b and (k, 2) in (select k, count(*) from t group by k)
select s from t where (1, 'a') in (select k, s from t order by k limit 1)
select s from t where (k, s) in (select k, s from t order by price limit 2)

-- Stars and COLUMNS
select * replace (k + 1 as k, upper(s) as S) from t
select * exclude (x, ts) replace (price * 2 as price) rename (k as key) from t
select t.* rename s as name, u.* from t, (select 1 as one) u order by price
select columns('^(k|s)$'), min(columns('d|ts')) over () from t
select max(columns(*)), count(columns(* exclude (k, s))) from t
select columns(['price', 'k']) + columns(['price', 'k']) from t
select columns('(p)ri(.*)') as '\2_\1_\0', columns(* replace (1 as k)) from t
from t where columns('k|price') > 1 order by columns('k|price') desc

-- Aggregates with an order, a filter or DISTINCT
select string_agg(s, '-' order by price desc), string_agg(distinct k::text, '' order by k::text), listagg(s) from t
select k, first(s order by price), last(s order by price), any_value(s order by price desc), first(x) from t group by k order by k
select first(s order by k nulls first), first(k) filter (not b), last(k), arbitrary(d) from t
select first(s), last(s), string_agg(s) from (from t order by price desc)
select b, string_agg(s) filter (k > 1), mode(k), sum(k order by s), count(*) from t group by all order by all
select percentile_cont(0.25) within group (order by k), percentile_disc(0.25) within group (order by price desc), mode() within group (order by k desc) from t
select quantile_cont(k, 0.8 order by k desc), quantile_disc(k, -0.3), quantile_disc(s, 0.5 order by s desc) from t
select k, (select string_agg(s order by s) from t where k = u.k), (select bit_xor(k) from t where k > u.k), (select first(s order by s) from t where k < u.k) from t u
select k, string_agg(s order by s) as names from t group by k having mode(b) order by names
select k % 2 as odd, string_agg(s, '' order by s), rank() over (order by bit_or(k)) from t group by odd order by odd
select k, first(s), count_if(b), bool_and(b) from t group by rollup (k) order by all
select count(distinct k) over (order by price), median(k) over (order by price rows 1 preceding), mode(k) over (), first(k ignore nulls) over (order by price desc) from t order by price

-- Series
from range(4)
from range(10, 0, -3) r(n), generate_series(1, 2) order by all
from generate_series(5, 5) union all from range(5, 5) union all from range(3, 1) union all from range(null)
from generate_series(9223372036854775805, 9223372036854775807, 2)
from range(-9223372036854775808, 9223372036854775807, 9223372036854775807)
select sum(range), count(*) filter (range % 7 = 0) from range(100000)
from generate_series(date '2020-01-31', date '2020-05-01', interval 1 month)
from range(timestamp '2020-01-02', timestamp '2020-01-01', interval '-7 hours')
from generate_series(timestamptz '2020-01-01', timestamptz '2020-01-03', interval 1 day)
select k, n from t, range(2) r(n) where k > n order by all

-- POSITIONAL JOIN
from t positional join range(3)
select s, range from (from t order by price) positional join range(7) where range != 1
select count(*), count(k) from range(9) positional join t

-- PIVOT and UNPIVOT
pivot t on k using sum(price) group by b order by b
pivot (select k, b, price from t) on b using sum(price) as total, count(*) order by k
pivot (select k, b, s from t) on k, b order by s
pivot t on k in (1, 2 as two, 9) using max(s) || '!' group by b order by b
pivot t on year(d) using first(s) group by k order by k
pivot (select k, b, s, price from t) on b using first(s order by price) order by k
pivot t using sum(k) group by b order by b
pivot t group by b order by b
from (select k, s, price from t) pivot (sum(price) for s in ('a', 'b' as bee, null)) order by k
with wide as (pivot t on s using count(*) group by k) select k, a from wide order by k
from (pivot (pivot t on b using count(*) group by k) on k using sum("true") group by "false") order by all
unpivot (select s, k, price from t) on k, price
unpivot (select s, k, price from t) on columns(* exclude (s)) into name measure value amount
from (select s, k, price from t) unpivot include nulls (v for n in (k as 'key', price))
from (select b, k, s, k + 1 as j, s || s as r from t) unpivot ((v, w) for n in ((k, s), (j, r) as second))
select name, sum(value) from (unpivot t on k, price) group by name order by name

-- Times
select b, avg(d), avg(ts), mean(distinct d), avg(ts::timestamptz) filter (k > 1) from t group by b order by b
select avg(ts) over (order by d rows 1 preceding) from t order by d
select date_part(['year', 'Epoch', 'dow'], ts) from t
select strptime(d::text, ['%d.%m.%Y', '%Y-%m-%d']), try_strptime(s, ['%Y', '%H']) from t

-- The catalogue
select table_schema, table_name, table_type from information_schema.tables where table_name = 't'
select column_name, ordinal_position, data_type, is_nullable from information_schema.columns where table_name = 't' order by 2
select column_name, column_type, "null", "key" from (describe t) d where column_type != 'VARCHAR'
select count(*), max(d.column_name) from (describe select 1 as a, null as b, 2.5 as c) d
from information_schema.schemata select schema_name where catalog_name = 'memory'
