"""Questions about a web log, in the shapes that ClickBench has. They are not its queries."""

from datetime import date

import polars as pl

from bench.workload import Order, Question

FIRST_DAY = date(2024, 3, 1)
RARE_WORD = "telescope"
TOP_TEN = Order(("n",), descending=True, limit=10)

user, phrase, url, width = map(pl.col, ("user_id", "phrase", "url", "width"))
phrase_text, url_text = pl.col("phrase_text"), pl.col("url_text")
searched = phrase != ""
has_rare_word = url_text.str.contains(RARE_WORD, literal=True)

QUESTIONS = [
    Question(
        "w1 totals",
        "select count(*) as n, sum(reloaded) as reloads, avg(width) as mean_width from t",
        lambda t: t.select(pl.len(), pl.col("reloaded").sum(), width.mean()),
    ),
    Question(
        "w2 campaigns",
        "select campaign, count(*) as n from t where campaign > 0 group by campaign",
        lambda t: t.filter(pl.col("campaign") > 0).group_by("campaign").len("n"),
        Order(("n",), descending=True),
    ),
    Question(
        "w3 distinct users",
        "select count(distinct user_id) as n from t",
        lambda t: t.select(user.n_unique()),
    ),
    Question(
        "w4 distinct phrases",
        "select count(distinct phrase) as n from t",
        lambda t: t.select(phrase.n_unique()),
    ),
    Question(
        "w5 regions by distinct users",
        "select region, count(distinct user_id) as n from t group by region",
        lambda t: t.group_by("region").agg(n=user.n_unique()),
        TOP_TEN,
    ),
    Question(
        "w6 sites with totals and distinct users",
        "select site, count(*) as n, sum(reloaded) as reloads, avg(width) as mean_width, "
        "count(distinct user_id) as users from t group by site",
        lambda t: t.group_by("site").agg(
            pl.len().alias("n"), pl.col("reloaded").sum(), width.mean(), user.n_unique()
        ),
        TOP_TEN,
    ),
    Question(
        "w7 models by distinct phrases",
        "select model, count(distinct phrase) as n from t where model <> '' group by model",
        lambda t: t.filter(pl.col("model") != "").group_by("model").agg(n=phrase.n_unique()),
        TOP_TEN,
    ),
    Question(
        "w8 top phrases",
        "select phrase, count(*) as n from t where phrase <> '' group by phrase",
        lambda t: t.filter(searched).group_by(phrase).len("n"),
        TOP_TEN,
    ),
    Question(
        "w9 phrases by distinct users",
        "select phrase, count(distinct user_id) as n from t where phrase <> '' group by phrase",
        lambda t: t.filter(searched).group_by(phrase).agg(n=user.n_unique()),
        TOP_TEN,
    ),
    Question(
        "w10 top users",
        "select user_id, count(*) as n from t group by user_id",
        lambda t: t.group_by(user).len("n"),
        TOP_TEN,
    ),
    Question(
        "w11 top user, hour and phrase",
        "select user_id, hour(seen) as hour, phrase, count(*) as n from t group by all",
        lambda t: t.group_by(user, pl.col("seen").dt.hour(), phrase).len("n"),
        TOP_TEN,
    ),
    Question(
        "w12 top engine and address",
        "select engine, address, count(*) as n, avg(width) as mean_width from t "
        "where phrase <> '' group by engine, address",
        lambda t: (
            t.filter(searched).group_by("engine", "address").agg(n=pl.len(), mean=width.mean())
        ),
        TOP_TEN,
    ),
    Question(
        "w13 a group for each row",
        "select view_id, address, count(*) as n, sum(reloaded) as reloads from t "
        "group by view_id, address",
        lambda t: t.group_by("view_id", "address").agg(n=pl.len(), sum=pl.col("reloaded").sum()),
        TOP_TEN,
    ),
    Question(
        "w14 top URLs",
        "select url, count(*) as n from t group by url",
        lambda t: t.group_by(url).len("n"),
        TOP_TEN,
    ),
    Question(
        "w15 a later page of one site's URLs",
        "select url, count(*) as n from t where site = 0 and reloaded = 0 "
        "and seen_on between '2024-03-08' and '2024-03-21' group by url",
        lambda t: (
            t.filter(pl.col("seen_on").is_between(date(2024, 3, 8), date(2024, 3, 21)))
            .filter(site=0, reloaded=0)
            .group_by(url)
            .len("n")
        ),
        Order(("n",), descending=True, limit=10, offset=500),
    ),
    Question(
        "w16 URLs with a rare word",
        f"select count(*) as n from t where url like '%{RARE_WORD}%'",
        lambda t: t.select(has_rare_word.sum()),
    ),
    Question(
        "w17 phrases that led to those",
        "select phrase, min(url) as first_page, count(*) as n from t "
        f"where url like '%{RARE_WORD}%' and phrase <> '' group by phrase",
        lambda t: (
            t.filter(searched)
            .filter(has_rare_word)
            .group_by(phrase)
            .agg(url_text.min(), n=pl.len())
        ),
        TOP_TEN,
    ),
    Question(
        "w18 busy sites by length of URL",
        "select site, avg(strlen(url)) as mean_bytes, count(*) as n from t group by site "
        "having count(*) > 50000",
        lambda t: (
            t.group_by("site")
            .agg(mean_bytes=url_text.str.len_bytes().mean(), n=pl.len())
            .filter(pl.col("n") > 50_000)
        ),
        Order(("mean_bytes",), descending=True, limit=20),
    ),
    Question(
        "w19 earliest views with a rare word",
        f"select seen, user_id, region, phrase, url from t where url like '%{RARE_WORD}%'",
        lambda t: t.filter(has_rare_word).select("seen", user, "region", phrase, url),
        Order(("seen",), limit=10),
    ),
    Question(
        "w20 first phrases in order",
        "select phrase, seen from t where phrase <> ''",
        lambda t: t.filter(searched).select(phrase_text.alias("phrase"), "seen"),
        Order(("phrase",), limit=10),
    ),
]
