"""Seeded documents and predicates, and their check against DuckDB."""

import json
import re

import pyarrow as pa

from oracle import reference
from oracle.compare import rows_of

# Letters whose cases differ in length or have a third form, signs of LIKE, and wide characters.
ALPHABET = "aaabbA  kKKiIİıßẞσςΣsſéÉжЖ日😀%_\\\n"
LENGTHS = (0, 1, 2, 3, 5, 15, 16, 17, 31, 33, 63, 64, 65, 130, 400)


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


def draw_text(rng, length):
    letters = rng.sample(ALPHABET, rng.choice((2, 4, len(ALPHABET))))
    return "".join(rng.choices(letters, k=length))


def draw_documents(rng, count):
    documents = [draw_text(rng, rng.choice(LENGTHS)) for _ in range(count)]
    return [*documents, None, *documents[:20], None]


def draw_term(rng, documents):
    """Mostly a part of a document: maybe empty, maybe all of it and more."""
    document = rng.choice([each for each in rng.sample(documents, 9) if each is not None])
    start = rng.choice((0, rng.randint(0, len(document)), max(len(document) - 6, 0)))
    term = document[start : start + rng.choice((0, 1, 2, 3, 4, 6, 9, 20, 70))]
    return term + rng.choice(("", "", "", "", "", "", "b", "é"))


def escaped(term):
    return re.sub(r"([%_\\])", r"\\\1", term)


def draw_like(rng, documents):
    def piece():
        return "".join("_" if rng.random() < 0.1 else escaped(c) for c in draw_term(rng, documents))

    pattern = "%".join(piece() for _ in range(rng.choice((1, 1, 1, 2, 3))))
    pattern = rng.choice(("%{}%", "%{}%", "%{}%", "{}%", "%{}", "{}", "%%{}_%")).format(pattern)
    if rng.random() < 0.5:
        return f"s {rng.choice(('', '', 'not '))}like {quoted(pattern)} escape '\\'"
    return f"s ilike {quoted(rng.choice((pattern, pattern.upper())))} escape '\\'"


def draw_regex(rng, documents):
    def atom():
        return re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", draw_term(rng, documents)[:12])

    shape = rng.choice(
        ("{}", "{}.*{}", "{}|{}", "^{}", "{}$", "({}|{})+{}", "{}[aкb]{}", "({})?{}")
    )
    source = shape.format(atom(), atom(), atom())
    return f"regexp_matches(s, {quoted(source)}, {quoted(rng.choice(('', 'i', 's', 'is')))})"


def draw_predicate(rng, documents):
    term = quoted(draw_term(rng, documents))
    function = rng.choice(("contains", "contains", "starts_with", "prefix", "ends_with", "suffix"))
    case = rng.choice(("lower", "lower", "upper"))
    order = rng.choice(("<", "<=", ">", ">="))
    choices = {
        draw_like(rng, documents): 8,
        f"s {rng.choice(('like', 'ilike', 'not ilike'))} '%' || {term} || '%'": 2,
        f"{function}(s, {term})": 2,
        f"{function}({case}(s), {case}({term}))": 3,
        f"{function}({case}(s), {term})": 1,
        f"{case}(s) {rng.choice(('=', '<>'))} {case}({term})": 1,
        draw_regex(rng, documents): 3,
        f"levenshtein({rng.choice(('s', 'lower(s)'))}, {term}) {order} {rng.randrange(5)}": 1,
        f"{rng.randrange(5)} {order} levenshtein({term}, s)": 0.5,
    }
    return rng.choices(list(choices), list(choices.values()))[0]


class Documents:
    """A table `t` of `id` and `s`, in Sluice and in DuckDB."""

    def __init__(self, db, documents):
        self.db, self.duck, self.documents = db, reference.connect(), documents
        table = pa.table({"id": range(len(documents)), "s": pa.array(documents, pa.string())})
        db.register("t", table)
        reference.load(self.duck, "t", table)

    def check_query(self, sql):
        assert rows_of(self.db, sql) == self.duck.execute(sql).fetchall(), sql

    def check(self, predicate):
        self.check_query(f"select count(*), sum(id), sum(id * id) from t where {predicate}")

    def searches(self, predicate, prefix="explain analyze"):
        plan = self.db.sql(f"{prefix} select count(*) from t where {predicate}").to_arrow()
        return json.loads(plan["searches"][0].as_py())
