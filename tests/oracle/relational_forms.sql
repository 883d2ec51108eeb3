-- One query on each line, over the tables of test_relational_forms.py. Rows are compared in order
-- where the query ends in an ORDER BY.

-- USING and NATURAL: which columns come out, in what order, and of which type.
from a join b using (k)
from a left join b using (k)
from a right join b using (k)
from a full join b using (k)
from a full join b using (s, k)
select k, a.k, b.k from a full outer join b using (k)
select k, a.k, b.k from a right outer join b using (k)
select a.*, b.* from a full join b using (k)
select * exclude (k) from a full join c using (k)
from a full join c using (k)
from a full join b using (k) full join c using (k)
from a left join b using (k) right join c using (k)
select k, count(*) from a full join b using (k) where k > 1 group by k order by k
from a natural join b
from a natural left join b
from b natural right join a
from a natural full join b
from a natural join (select 2 as "K")
from a full join (b join c using (k)) using (k)
from a left join (b left join c on b.k = c.k) on a.k = c.k
select k, count(*) from a right join b using (k) group by b.k
select b.k, count(*) from a right join b using (k) group by k
select * exclude (a.k, b.s) from a join b on a.k = b.k
from a left join b join c on b.k = c.k on a.k = b.k

-- Outer joins: ON is not WHERE, and a value of the missing side is NULL.
from a left join b on a.k = b.k and a.x > 10
from a right join b on a.k = b.k and b.y > 1
from a full join b on a.k = b.k and a.x > 10 and b.y > 1
from a full join b on false
from a full join b on a.k < b.k
from a full join b on a.k = b.k or a.s = b.s
from a full join b on a.k is not distinct from b.k
from a full join e on a.k = e.k
from e right join a on true
from a left join b on a.k = b.k where b.k is null
from a left join b on a.k = b.k where coalesce(b.y, 0) = 0
from a full join b on a.k = b.k where a.x > 10 or b.y > 1
select one, zero from a full join (select k, 1 as one, coalesce(y, 0) as zero from b) using (k)
from a left join b on a.k = b.k join c on b.k is not distinct from c.k
from a left join b on null

-- Semi and anti joins.
from a semi join b using (k)
from a anti join b using (k)
from a anti join e on true
from a semi join b on a.k = b.k and a.s <> b.s
from a anti join b on a.k > b.k and a.x > 10
from a anti join b on a.k is not distinct from b.k
from a natural semi join b

-- Keys of different types.
select a.k, c.k from a join c on a.k = c.k
select a.k, b.y from a join b on a.k = b.y
select a.d, c.ts from a join c on a.d = c.ts
from (values (0e0), ('nan')) l(v) join (values (-0e0), ('nan'), (1)) r(w) on v = w
from (values (-1), (255)) l(v) join (values (255::utinyint)) r(w) on v = w
from (values ('ab', 'c'), ('a', 'bc')) l(v, w) join (values ('a', 'bc')) r(v, w) using (v, w)
select a.k, b.k from a, b where a.k between b.k - 1 and b.k

-- ASOF.
select a.x, c.k from a asof join c on a.k >= c.k
select a.x, c.k from a asof left join c on a.k > c.k
select a.x, c.k from (from a where k > 0) a asof left join c on c.k >= a.k
select a.d, c.ts from a asof left join c on a.d >= c.ts
select a.x, b.y from a asof left join b on a.s = b.s and a.x >= b.y
from a asof join c using (k)
from a asof left join e on a.k >= e.k
select x, y from a asof join b on a.k = b.k and a.x >= b.y and b.y + a.k < 5
select x, y from a asof left join b on a.k <= b.y and b.y + a.k > 3
select x, y from a asof left join b on (a.k = b.k or a.s = b.s) and a.x > b.y

-- LATERAL.
from a, lateral (select a.k + 1 as next)
from a, (select a.k + 1 as next)
from a cross join lateral (select count(*) as n from b where b.k = a.k)
from a left join lateral (select y from b where b.k >= a.k order by y desc limit 2) on true
from a join lateral (select max(y) as top from b where b.k = a.k) on top > 2
from a, lateral (select a.k as v union all select a.x) l, lateral (select l.v + a.k as w)
from a, lateral (values (a.k), (a.x)) l(v)

-- IN, ANY and ALL, with NULL on either side and with no rows.
select k, k in (select k from b), k not in (select k from b) from a
select k, k not in (select k from b where k is not null) from a
select k, k in (select k from e), k not in (select k from e) from a
from a where k not in (select k from b)
from a where k not in (select k from b where b.s = a.s)
select x, k in (select k from b where b.s = a.s) as found from a
select x, k not in (select k from b where b.y * 10 < a.x) as absent from a
select k, k = any (select k from b) as v, k <> all (select k from b) as w from a
select k, k > any (select k from b) as v, k < all (select k from b) as w from a
select k, k <> any (select k from b) as v, k = all (select 2) as w from a
select k, k >= all (select k from e) as v, k >= some (select k from e) as w from a
select x, k >= all (select k from b where b.s = a.s) as v from a
select null in (select k from b) as v, null = all (select k from e) as w
from a where k in (select k from c) or x > 30
from a where (k in (select k from b)) is null
from a where not (k > any (select k from b where b.s = a.s))

-- Correlated subqueries. An aggregate of no rows is still a row.
select x, (select count(*) from b where b.k = a.k) from a
select x, (select count(*) + 1 from b where b.k = a.k) as n from a
select x, (select coalesce(sum(y), -1) from b where b.k = a.k) as n from a
select x, (select count(*) from b where b.k = a.k group by b.k) as n from a
select x, (select count(*) from b where b.k = a.k having count(*) <> 1) as n from a
select x, (select count(*) from b where b.k is not distinct from a.k) as n from a
select x, (select count(*) from b where a.k is null) as n from a
from a where (select count(*) from e where e.k = a.k) = 0
from a where exists (select max(y) from b where b.k = a.k)
from a where exists (from b where b.k = a.k limit 0)
from a where exists (from b where b.k = a.k offset 1)
select x, (select a.k + a.x) as v, (select a.s where a.k > 1) as w from a
select x, (select y from b where b.k = a.k order by y desc limit 1 offset 1) as y from a
select x, (select distinct k from b where b.k = a.k) as k from a
select x, (select sum(y + a.x) from b) as total from a
select (select max(a.x)) as top from a
select x, (select max(r) from (select rank() over (order by y) r from b where b.k <= a.k)) r from a
from a where exists (from b where b.k = a.k and exists (from c where c.k < b.y and c.k <> a.k))
from a where exists (from b where exists (from c where exists (select 1 where c.k = a.k + b.k)))
from a where exists (from b a where a.y > 4)
from a where exists (select k from b where b.s = a.s intersect select a.k)
select x, (with w as (from b where b.k = a.k) select count(*) from w, w v) as n from a
select k, (select count(*) from b where b.k = a.k) as n, sum(x) from a group by k
select k from a group by k having count(*) >= (select count(*) from b where b.k = a.k)
select k from a group by k having exists (from b where b.y * 10 > sum(a.x))
select sum((select count(*) from b where b.k = a.k)) as n from a
select (select max(y) from b where b.k = a.k) as top, count(*) from a group by top
select x, (select y from b where b.k = a.k) as y from a where k = 1
select x, (select sum(ln(5 - k)) from b where b.s = a.s) from a where x < 35
select (select count(*) from b where b.k < a.k + 0) n0, (select count(*) from b where b.k < a.k + 1) n1, (select count(*) from b where b.k < a.k + 2) n2 from a
select x, (select count(*) from b where y * 9 <= all (select a.x from c where c.k = b.k)) from a

-- Subqueries in other clauses.
select x from a order by x limit (select count(*) from c where k < 3) offset (select 1)
values ((select max(k) from a), 1), (2, (select count(*) from e))
select x from a order by (select count(*) from b where b.k = a.k) desc, x
select a.x, b.y from a join b on b.y = (select max(y) from b m where m.k = a.k)
select a.x, b.y from a left join b on a.k = b.k and b.y in (select k from c)
select x, sum(x) over (partition by (select count(*) from b where b.k = a.k)) as total from a
select x from a qualify row_number() over (order by x) <= (select min(k) + 1 from b)

-- Set operations. NULLs are equal, and the first branch names the columns.
select k from a union select k from b
select k from a intersect select k from b
select k from a intersect all select k from b
select k from a except select k from b
select k from a except all select 2
select k, s from a except all select k, s from b
select k from a union distinct select k from c order by k desc nulls first
select k from a intersect select y from b
select d from a union select ts from c
select k from a union select s from b
select null as v union select k from a
select null as v intersect select null
select k from a except select k from e
select k from e intersect all select k from a
select k from a union select k from b intersect select 5
select k from a except select 1 union all select 1
select k from a union all select k from b union select 7
select k as v from a union select k as w from b order by w limit 3
select k + 1 from a union select k from b order by k + 1
(select k from a order by k limit 2) union (select k from b order by k desc limit 2) order by 1
from (select k, s from a union select k, s from b) where k = 2
select count(*) from (select k, s from a union select k, s from b)
select k from (select k, s from a except select k, s from b)
from a union all by name from b
select s, k from a union by name select k, s from b order by all
select 1 as v union all by name select 2 as "V", 'x' as w union all by name select 3.5 as z

-- Grouping sets. The empty set has a row even if the input has none.
select k, s, sum(x), grouping(k, s) from a group by rollup (k, s)
select k, s, count(*), grouping(s), grouping_id(s, k) from a group by cube (k, s)
select k, s, count(*) from a group by grouping sets ((k), (k), (), (s, k))
select k, s, count(*) from a group by k, rollup (s)
select k, s, d, count(*) from a group by rollup ((k, s), d)
select k, s, count(*) from a group by rollup (k), cube (s)
select k, s, count(*) from a group by grouping sets (rollup (k), s)
select k, count(*), sum(k) from e group by rollup (k)
select count(*) from e group by grouping sets ((), ())
select k, count(*) from e group by grouping sets ((k))
select count(*) from e group by ()
select k, sum(k), count(distinct s) from a group by cube (k)
select k + 1, coalesce(k + 1, 0) as v, count(*) from a group by rollup (k + 1)
select k, grouping(k) from a group by k
select k, count(*) from a group by rollup (k) having k is null
from (select k, count(*) as n from a group by rollup (k)) where k is null
select k, sum(x) from a group by rollup (k) order by grouping(k) desc, k
select k, rank() over (partition by grouping(k) order by sum(x)) as r from a group by rollup (k)
select 'all' as e, 'all' as c, k, sum(x) from a group by rollup (c, k)
select 'all' as c, 7 as n, sum(x) from a group by cube (1, 2) having c is null
select 'all' as c, c || '!' as loud, count(*) as n from a group by rollup (c)

-- DISTINCT ON, QUALIFY and windows over whole partitions.
select distinct on (k) k, x from a order by k, x desc
select distinct on (k) x from a order by x desc
select distinct on (k % 2, s) x from a order by x limit 3
select distinct on (1) s, x from a order by 1 nulls first, 2
select distinct on (v) k + 1 as v from a
select distinct on (count(*)) k, count(*) from a group by k order by count(*), k
from a qualify row_number() over (partition by k order by x desc) <= 1
from a qualify row_number() over (partition by k order by x) <= 0
from (select x, row_number() over (partition by s order by x) as r from a) where r < 3 and x > 10
from a qualify rank() over (order by k) <= 2
select x, sum(x) over (partition by k), count(*) over () from a
from (select k, x, count(*) over (partition by k) as n from a) where x > 20
select k, count(*) over () from e

-- WITH.
with w as (select k, sum(x) as total from a group by k) from w l full join w r on l.k = r.k + 1
with w as (from a) from w where k = 1 union all from w where k = 2
with w as materialized (from a), v as not materialized (from w) select count(*) from v, w
with w(one) as (select k, s from a) from w where one = (select max(one) from w)
with a as (from a where k > 1) from (with a as (from a where x > 20) from a), a other
with recursive r(n) as (select 1 union all select n + 1 from r where n < 5) from r
with recursive r(n) as (select 0 union select (n + 1) % 3 from r) from r
with recursive r(n) as (select k from a union select null from r) from r
with recursive r(n) as (select k from e union all select n + 1 from r) from r
with recursive r(n) as (select 1 union all select n + 1.4 from r where n < 3) from r
with recursive r(n, p) as (select 1, 'a' union all select n + 1, p || n from r where n < 4) from r
with recursive r(n) as (select 1 union select y::int from r join b on b.k = n) from r l, r m
with recursive r(n) as (select 1 union select l.n + m.n from r l, r m where l.n < 8) from r
with recursive r(n) as (select k from a union all select max(n) + 1 from r having max(n) < 5) from r
with recursive r as (select 1 as n union select 2) from r
select x, (with recursive r(n) as (select 1 union select n + 1 from r where n < a.k) select sum(n) from r) as total from a
