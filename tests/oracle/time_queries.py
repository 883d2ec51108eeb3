"""Seeded queries whose keys, filters and arguments are mostly functions of time."""

import random

from oracle.expressions import Expressions
from oracle.queries import Select

_FIXED = ("15 minutes", "1 hour", "36 hours", "1 day", "2 weeks", "1500 milliseconds")
_MONTHS = ("1 month", "3 months", "2 years")
_UNITS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year", "decade")
_ZONES = ("UTC", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe")
_FORMATS = ("%Y-%m", "%d/%m/%y %H:%M", "%a %-d %B, %I %p", "%G-W%V %j", "%H:%M:%S.%f")


class _TimeExpressions(Expressions):
    def value(self, family=None, depth=2):
        if family is None and self.rng.random() < 0.8:
            return self.safe(self._of_time(super().value("moment", 1))) or self.column("moment")
        return super().value(family, depth)

    def _of_time(self, x):
        pick = self.rng.choice
        # Both ends of the years that the tables hold stay within the common era.
        time = f"greatest(({x})::timestamp, timestamp '0100-01-01')"
        # Zone databases differ on the years before 1970.
        recent = f"(case when {x} >= '1971-01-01' then ({x})::timestamp end)"
        span, zone = f"interval '{pick(_FIXED + _MONTHS)}'", pick(_ZONES)
        other = self.column("moment")
        return self.choose(
            {
                f"({time} {pick('+-')} {span})": 4,
                f"({x} + to_{pick(('months', 'days', 'seconds'))}(id % 50))": 2,
                f"time_bucket({span}, {pick((time, time + '::date'))})": 5,
                f"time_bucket({span}, {time}, timestamp '2001-02-01 00:00')": 1,
                f"date_diff('{pick(_UNITS)}', {time}, ({other})::timestamp)": 4,
                f"epoch({time} - ({other})::timestamp)": 1,
                f"{pick(('epoch', 'epoch_ms', 'epoch_us'))}({time})": 2,
                f"epoch_ms(id::bigint * {pick((1, 3_600_001))})": 1,
                "to_timestamp(id * 86399.25)": 1,
                f"strftime({time}, '{pick(_FORMATS)}')": 3,
                f"strptime(strftime({time}, '%d.%m.%Y %H'), '%d.%m.%Y %H')": 1,
                f"{recent}::timestamptz": 1,
                f"timezone('{zone}', {recent})": 2,
                f"hour({recent}::timestamptz at time zone '{zone}')": 2,
                f"date_trunc('day', timezone('{zone}', {recent}::timestamptz))": 2,
            }
        )


def make_time_query(seed, duck):
    rng = random.Random(seed)
    select = Select(rng, duck, "t", "t", outermost=True)
    select.make, select.risky = _TimeExpressions(rng, duck, "t"), False
    return select.build()
