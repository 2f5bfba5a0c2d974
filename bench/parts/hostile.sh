# shellcheck shell=bash disable=SC2034,SC2154
# Orders and payments at a fixed rate, while one caller takes all that they can.

hostile_rate=200 hostile_seconds=${BENCH_HOSTILE_SECONDS:-15} hostile_cap_mb=768
abuses=${BENCH_ABUSES:-none stalled-http2 stalled-http1 exports long-texts long-saves failed-publishes large-bodies
  small-bodies unfinished-uploads huge-images order-and-cancel far-searches read-flood wide-flood stream-flood stream-bursts
  http2-bodies reset-flood frame-flood short-chunks probe-flood file-flood document-flood query-flood idle-connections
  unfinished-heads password-guesses import}

# Sets $long_post, and makes a city of 100,000 shops.
prepare_abuses() {
  printf '{"section_id": "3", "title": "长文", "body_html": "<p>%s</p>"}' "$(printf 'long %.0s' $(seq 200000))" >"$scratch/post.json"
  long_post=$(JISHI_ADMIN_TOKEN=$(head -n1 "$scratch/$on.token") call /v1/posts -d "@$scratch/post.json" | jq -r .id)
  awk 'BEGIN { print "shop_id,name,latitude,longitude"; for (n = 1; n <= 100000; n++)
    printf "%d,小吃 %d,%.5f,%.5f\n", 1000 + n, n, 39.76 + n % 317 * 0.0009, 116.2 + n % 311 * 0.0013 }' >"$scratch/city.csv"
  run_jishi command import shops "$scratch/city.csv" >/dev/null
  { echo user_id,nickname && seq 2000001 2100000 | sed 's/.*/&,会员&/'; } >"$scratch/newcomers.csv"
}

# abuse NAME prints how the abuser was answered.
abuse() {
  case $1 in
    none) ;;
    import) run_jishi command import members "$scratch/newcomers.csv" ;;
    *) "$tool" hostile "${ports[$on]}" "$1" --seconds $((hostile_seconds + 1)) --post "$long_post" --sale $((lap + 1)) \
      --token "$(sed -n "$((lap + 1))p" "$scratch/$on.token")" ;;
  esac
}

# paced CALL OPTION... prints the figures. Any other answer than the call's own fails the run.
paced() {
  ask "$@" --rate $hostile_rate --seconds "$hostile_seconds" --connections 32
  echo "$figures"
}

# withstand NAME
withstand() {
  local count=$((hostile_rate * hostile_seconds)) abuser payer
  # A new process, so that its most memory is that of one abuse.
  halt && serve
  lap=$((lap + laps_per_round))
  ask order --most $count --seconds 60
  exported | cut -d, -f1 >"$scratch/orders"
  await 'the events are numbered' events_are_numbered
  lap=$((lap + laps_per_round))
  paced payment --list "order=$scratch/orders" --callers $count >"$scratch/payments" &
  payer=$!
  (sleep 0.5 && abuse "$1") >"$scratch/abuser" &
  abuser=$!
  paced order >"$scratch/ordered"
  wait $payer || fail "$stack: a payment failed during $1"
  wait $abuser || fail "$stack: $1 could not be run"
  note "$stack, hostile $1: $(jq -sr 'map(.p99 * 10 | round / 10) | "p99 \(.[0]) ms for orders, \(.[1]) for payments"' \
    "$scratch/ordered" "$scratch/payments"); $(memory VmHWM) MB at most; the abuser got $(<"$scratch/abuser")"
  # A container's cap counts resident memory. An rlimit would also count what the allocator has only reserved.
  (($(memory VmHWM) <= hostile_cap_mb)) || fail "$stack: $1 took Jishi past $hostile_cap_mb MB"
}

measure_hostile() {
  local on=jishi name long_post
  prepare_abuses
  for name in $abuses; do withstand "$name"; done
  halt && serve
}
