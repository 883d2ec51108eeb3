-- Queries over the table of test_nested.py, one on each line.

-- Values, casts and text
select [k, 2.5], array[s], {'k': k, 'l': [s]}, map {'a': k}, (k, s)::text, []::int[] from t
select n::text, w::text, p::text, m::text, deep::text from t
select n::text::int[], w::text::text[], p::text::struct(x int, name text), m::text::map(text, int) from t
select ['', ' a', 'a,b', 'it''s', 'null', 'NULL', '[', '{x}', 'a\b', 'k=v', 'a:b', '"', null]::text
select n::double[], n::text[], p::struct(name text, x bigint), p::struct(x text), m::map(text, double) from t
select try_cast(w as int[]), try_cast('[1, x]' as int[]), try_cast('[1' as int[]), try_cast(n as utinyint[]) from t
select [date '2020-02-29'], [timestamp '1969-12-31 23:59:59.5'], [-1.50], [true, null], [1e300, 'inf'], [-170141183460469231731687303715884105727]::text
select case when k > 1 then n else [0.5] end, coalesce(p, {'x': 0, 'name': '?'}), nullif(n, []) from t
select n from t union all select [3000000000]
select ['a' || chr(0) || 'b', chr(1), chr(0)] as l, l[1], l[2], len(l), list_sort(l)

-- Parts
select n[1], n[-1], n[0], n[9], n[k], n[2:], n[:-2], n[2:1], n[1:3:2], n[3:1:-1], s[1], s[1:2] from t
select p.x, t.p.name, p['X'], (p).name as own, deep[1].tags[2], m['a'], m[s] from t
select p.* from t
select p.* exclude (x), k from t
select k from t where p.x > 1 and p.name like '%n%'
select p.name, sum(p.x), count(p) from t group by all order by 1

-- Comparisons, keys and order
select a.n = b.n, a.n < b.n, a.p >= b.p, a.w is distinct from b.w, a.deep <= b.deep from t a, t b order by a.id, b.id
select n from t order by n desc, id
select w from t order by w nulls first, id
select l from (values ([-1e300]), (['nan'::double]), ([-1e-300]), ([0]), ([0, 1]), ([]), ([null]), (['inf'::double])) v(l) order by l
select l from (values ([255]), ([256]), ([-256]), ([-257]), ([-1]), ([0]), ([9223372036854775807])) v(l) order by l
select n, count(*) from t group by n order by n
select distinct p from t order by p
select a.id, b.id from t a join t b on a.n = b.n order by all
select min(n), max(p), count(distinct w), first(m), arg_max(deep, id), mode(n) from t
select id from t where n in (select n from t where k = 2) or p in ({'x': 1, 'name': 'ann'}, null) order by id
select k in n, 2 = any(n), k > all(n), n @> [2], [2] <@ n, n && [3, 9], n || [k] from t
select lag(n) over (order by id), rank() over (order by p), count(*) over (partition by n) from t order by id

-- Lambdas
select list_transform(n, lambda x: x * k), list_transform(n, (x, i) -> x + i), list_filter(w, x -> x <> s) from t
select [x + 1 for x in n if x > 1] as l, list_reduce(n, lambda a, x: a * 10 + x, 7) as r from t
select list_transform(deep, d -> list_transform(d.tags, g -> g || d.at || s)) as l from t
select list_transform(n, k -> k + t.k) as l from t

-- unnest
select id, unnest(n) from t
select unnest(n) + k as a, unnest(w) as b from t
select unnest(p) from t
select unnest(deep, recursive := true) from t
select unnest([n, [k]], recursive := true) as u from t
select id, x from t, unnest(n) u(x) order by id, x
select tag, count(*) from t, unnest(deep) a(d), unnest(d.tags) b(tag) group by tag order by tag
select id, x from t left join unnest(n) u(x) on true order by id, x
from unnest([3, null, 1])
select id, r from t, range(k) u(r) order by all
select k, unnest(list(s order by id)) as s from t group by k order by all
select unnest(string_split('a,b,,c', ',')) as part limit 3

-- Aggregates
select list(k), array_agg(n), list(s) filter (k > 1), histogram(s), histogram(p.x) from t
select k, list(s order by id desc) as l, list(distinct s order by s) as d from t group by k order by k
select list(k), histogram(k), quantile_cont(k, [0.5]) from t where id < 0
select quantile_cont(k, [0.25, 0.5]), quantile_disc(s, [0, 1]), max(k, 2), min(s, 3), arg_max(s, id, 2) from t
select list(k) over (order by id rows 1 preceding), histogram(s) over (partition by k) from t order by id
select array(select k from t order by id desc) as l
select (select list(b.id order by b.id) from t b where b.k = a.k) as l from t a order by id

-- JSON
select j -> 'a' as a, j ->> 'a' as b, j -> 0 as c, j -> 'b' -> 1 ->> 'c' as d from t
select json_extract(j, '$.b[#-1].c'), json_extract_string(j, '/b/0'), json_extract(j, '$.b[*]'), json_extract(j, ['a', 'b']) from t
select to_json(n), to_json(p), to_json(m), deep::json, json_object('k', k, 'j', j), json_array(s, null, j) from t
select '{"x": "7", "name": 5}'::json::struct(x int, name text), '[1, null]'::json::int[], '"a"'::json::text, '2.5'::json::double
select '"\u00e9\ud83d\ude00\n"'::json ->> '$' as s, to_json(e'a\tb"\\' || chr(1)) as j, json(' [1 , {"a" : 2}] ')
select json_pretty(j), json_merge_patch(j, '{"a": null, "z": {"y": null, "x": 1}}'), json_merge_patch('{"a": {"k": 1}, "q": 2}', j) from t
select json_contains(j, '10'), json_contains(j, '{"c": null}'), json_contains(j, '[{"c": "deep"}, 2.5]'), json_contains(j, '1.0'), json_contains(j, j), json_contains(j, '{}') from t
select try_cast(s as json), json_valid('{"a": 1'), json_valid('01') from t

-- TIME, BLOB, UUID and months
select time '01:02:03.5', time '23:30' + interval 1 hour, date '2020-01-31' + time '12:00', (timestamp '1969-12-31 10:11:12')::time
select hour(c), extract(minute from c), c::text, c < '12:00' from (select make_time(k * 5, id, 1.25) c from t)
select '\x00\xFFa'::blob, '\x00\xFFa'::blob::text, encode(s) || '\x01'::blob, hex(encode(s)), encode(s) < 'b'::blob from t
select u, u::text, u < 'b0000000-0000-0000-0000-000000000000' from (select '{A0EEBC999C0B4EF8BB6D6BB9BD380A11}'::uuid u)
select (interval '1 year 2 months 3 days 04:05')::text, (to_months(k) + interval 1 day)::text, (-to_years(k))::text from t
select date '2020-01-31' + span, span > interval 45 days, month(span) from (select to_months(k) span from t)
