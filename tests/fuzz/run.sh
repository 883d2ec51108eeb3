#!/bin/sh
# Usage: run.sh [SECONDS]
# Fuzzes each parser for that long, all at once. Inputs and findings stay in build/fuzz/.
set -eu
cd "$(dirname "$0")/../../build/fuzz"
seconds=${1:-600}

mkdir -p sql csv json
grep -v '^--' ../../tests/oracle/forms.sql | split -l 1 -a 4 - sql/form-
printf '0Report\n\nid;name;price;day\n1;"a ""b""";1.234,5;31.01.2024\n2;NA;-;1 Feb 2024\n' >csv/local
printf '0a,b,c\r\n1.5,true,2024-01-31T01:02:03.4+02:00\r\n"1,000",,1/31/2024 4:05 PM\r\n,,\r\n' >csv/usual
printf '[{"a": 1.5e3, "b": "\\u00e9\\n", "c": [{"d": null}]},\n {"a": NaN, "e": true}]' >json/array
printf '{"a": -1, "t": "2024-01-31 01:02"}\n{"a": 2, "t": "31/01/2024"}\n' >json/lines

printf '%s\n' sql csv json | xargs -P 3 -I NAME sh -c "
  tests/fuzz/fuzz_NAME NAME -max_total_time=$seconds -max_len=2048 -timeout=20 \
    -artifact_prefix=NAME- >NAME.log 2>&1
  status=\$?
  echo NAME: \$(tail -n 1 NAME.log)
  exit \$status"
