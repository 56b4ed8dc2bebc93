#!/usr/bin/env bash
# Writes signature-vectors.json: the specification's 16 mandatory cases in bb-sign's
# format. openssl computes every signature, so that none comes from the code under test.
set -euo pipefail
cd "$(dirname "$0")"

secret=$(printf 'go-sdk vectors: the current key.' | openssl base64)
other=$(printf 'go-sdk vectors: a different key.' | openssl base64)
body='{"id":"7c1e","type":"envelope.sent","apiVersion":"2026-08-09","createdAt":"2026-11-03T09:15:00Z","data":{}}'
accented='{"id":"7c1f","type":"envelope.sent","data":{"title":"Cesión de garantías 契約 ✍"}}'
t=1793697300

mac() { printf '%s.%s' "$t" "$2" | openssl dgst -sha256 -hmac "$1" | sed 's/.* //'; }
good=$(mac "$secret" "$body")

comma=
row() { # name secret body header now expected signerReproducible
	printf '%s\n    {"name": "%s", "secret": "%s", "bodyUtf8": "%s", "header": "%s", "now": %d, "expected": %s, "signerReproducible": %s}' \
		"$comma" "$1" "$2" "${3//\"/\\\"}" "$4" "$5" "$6" "$7"
	comma=,
}

{
	printf '{\n  "toleranceSeconds": 300,\n  "cases": ['
	row 'fresh' "$secret" "$body" "t=$t,v1=$good" $((t + 2)) true true
	row '300 s old' "$secret" "$body" "t=$t,v1=$good" $((t + 300)) true true
	row '301 s old' "$secret" "$body" "t=$t,v1=$good" $((t + 301)) false false
	row '301 s ahead' "$secret" "$body" "t=$t,v1=$good" $((t - 301)) false false
	row 'one byte of the body changed' "$secret" "${body/7c1e/7c1d}" "t=$t,v1=$good" $t false false
	row 'wrong secret' "$other" "$body" "t=$t,v1=$good" $t false false
	row 'rotation' "$secret" "$body" "t=$t,v1=$(mac "$other" "$body"),v1=$good" $t true true
	row 'unknown scheme beside v1' "$secret" "$body" "t=$t,v2=later,v1=$good" $t true false
	row 'spaces after commas' "$secret" "$body" "t=$t,  v1=$good" $t true false
	row 'no header' "$secret" "$body" '' $t false false
	row 'no t' "$secret" "$body" "v1=$good" $t false false
	row 'v1 is not hex' "$secret" "$body" "t=$t,v1=${good:0:63}g" $t false false
	row 'v1 is too short' "$secret" "$body" "t=$t,v1=${good:0:62}" $t false false
	row 'empty body' "$secret" '' "t=$t,v1=$(mac "$secret" '')" $t true true
	row 'body beyond ASCII' "$secret" "$accented" "t=$t,v1=$(mac "$secret" "$accented")" $t true true
	row 't overflows' "$secret" "$body" "t=18446744075503248916,v1=$good" $t false false
	printf '\n  ]\n}\n'
} >signature-vectors.json
