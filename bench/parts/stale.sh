# shellcheck shell=bash disable=SC2034,SC2154
# The cache's hits over a whole cycle: from cold, through the five minutes after which entries are stale.

# counted PATTERN sums the series that match.
counted() { call /metrics | awk "/^$1/ { sum += \$2 } END { printf \"%d\", sum }"; }

measure_stale() {
  local on=jishi loads queries
  [[ $stack == MySQL ]] || return 0
  halt
  redis --scan --pattern 'jishi:profiles:*' | xargs -r -n 5000 echo DEL | redis >/dev/null
  serve
  lap=$((lap + laps_per_round))
  ask profile=999 edit=1 --skewed --seconds 340
  loads=$(counted 'jishi_cache_reads_total.*level="database"') queries=$(counted jishi_cache_queries_total)
  note "$(jq -r --argjson loads "$loads" --argjson queries "$queries" '
    def percent($part): $part / .answers * 1e4 | round / 100;
    "Going stale: of \(.answers) reads, \(percent(.answers - $loads))% were hits; queries were \(percent($queries))%"' <<<"$figures")"
}
