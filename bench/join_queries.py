"""Twenty joins as analysts write them, of shapes that TPC-H and TPC-DS lack."""

from bench.relational.query import Query

TEXTS = {
    "sparse ids": """
        select u.country, count(*) as events, avg(e.ms) as mean_ms
        from events e join users u on u.id = e.user_id
        group by u.country""",
    "left, repeated text": """
        select coalesce(p.section, 'unknown') as section, count(*) as events, max(e.ms) as worst
        from events e left join pages p on p.url = e.url
        group by 1""",
    "full, unique text": """
        select u.country, c.source, count(*) as people
        from users u full join contacts c on c.email = u.email
        group by u.country, c.source""",
    "right, three columns": """
        select s.store, count(p.id) as sales, count(*) filter (where p.id is null) as unsold,
               sum(s.units) as units
        from payments p right join stock s on s.store = p.store and s.sku = p.sku and s.day = p.day
        group by s.store""",
    "many to many": """
        select u.country, count(*) as paths, count(*) filter (where b.followed = a.follower) as back
        from follows a
        join follows b on b.follower = a.followed
        join users u on u.id = a.follower
        group by u.country""",
    "semi, a funnel": """
        select cast(c.ts as date) as day, count(*) as converted
        from events c
        where c.kind = 'cart' and exists (
            select 1 from events b
            where b.user_id = c.user_id and b.kind = 'buy'
              and b.ts > c.ts and b.ts <= c.ts + interval 3 day)
        group by 1""",
    "anti": """
        select e.kind, count(*) as by_non_payers
        from events e
        where not exists (select 1 from payments p where p.user_id = e.user_id)
        group by e.kind""",
    "NOT IN": """
        select source, count(*) as prospects
        from contacts
        where email not in (select email from users where age < 65)
        group by source""",
    "IS NOT DISTINCT FROM": """
        with reach as (select campaign, count(*) as contacted from contacts group by campaign)
        select u.country, count(*) as users, avg(r.contacted) as mean_reach
        from users u join reach r on r.campaign is not distinct from u.campaign
        group by u.country""",
    "equalities under OR": """
        select b.reason, count(*) as users, min(u.age) as youngest
        from users u join blocked b on b.email = u.email or b.phone = u.phone
        group by b.reason""",
    "range alone": """
        select n.provider, count(*) as payments, sum(p.cents) as cents
        from payments p join networks n on p.ip between n.first_ip and n.last_ip
        group by n.provider""",
    "range and equality": """
        select s.tier, e.kind, count(*) as events
        from events e
        join subscriptions s on s.user_id = e.user_id and e.ts >= s.started and e.ts < s.ended
        group by s.tier, e.kind""",
    "interval overlap": """
        select j.queue, o.severity, count(*) as disturbed
        from jobs j join outages o on j.started < o.ended and o.started < j.ended
        group by j.queue, o.severity""",
    "ASOF": """
        select p.day, sum(p.cents * r.per_mille) as converted
        from payments p asof join rates r on r.currency = p.currency and p.ts >= r.ts
        group by p.day""",
    "LATERAL top 2": """
        select u.country, count(*) as payments, sum(best.cents) as cents
        from users u, lateral (
            select p.cents from payments p where p.user_id = u.id order by p.cents desc limit 2
        ) best
        where u.age < 35
        group by u.country""",
    "correlated scalar": """
        select p.currency, count(*) as records
        from payments p
        where p.cents > (
            select max(q.cents) from payments q where q.user_id = p.user_id and q.ts < p.ts)
        group by p.currency""",
    "INTERSECT, EXCEPT": """
        select count(*) as users, min(user_id) as first_id from (
            select user_id from events where kind = 'cart'
            intersect select user_id from subscriptions
            except select user_id from payments
        ) lapsed""",
    "recursive WITH": """
        with recursive reached(id, hops) as (
            select id, 0 from users where age = 30 and country = 'C1'
            union
            select f.followed, r.hops + 1
            from reached r join follows f on f.follower = r.id
            where r.hops < 6
        )
        select hops, count(*) as users from reached group by hops""",
    # Any thousand rows are right, so the answer is only their number.
    "LIMIT": """
        select count(email) as emails, count(tag) as tags from (
            select u.email, t.tag
            from events e join users u on u.id = e.user_id join tags t on t.url = e.url
            limit 1000
        ) preview""",
    "many rows": """
        select p.id, p.ts, p.cents, u.country, u.age
        from payments p join users u on u.id = p.user_id
        where u.age < 50""",
}

QUERIES = [Query(f"j{n} {name}", sql) for n, (name, sql) in enumerate(TEXTS.items(), 1)]
