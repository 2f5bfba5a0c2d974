# shellcheck shell=bash disable=SC2034,SC2154
# Orders on one hot sale, beside the textbook. And orders that cost points, beside plain ones.

sales() { if [[ -n ${sale:-} ]]; then echo "$sale"; else seq "$lap" $((lap + laps_per_round - 1)); fi; }
in_round() { echo "$1 IN ($(sales | paste -sd,))"; }
sold() { sql "SELECT SUM(stock - remaining) FROM sales_sale WHERE $(in_round id)"; }
all_are_stored() { (($(sold) == answers)); }

check_orders() {
  local stored
  stored=$(sql "SELECT COUNT(*) FROM sales_order WHERE $(in_round sale_id) AND status IN (1, 2)")
  if ((stored != answers)) || ! all_are_stored; then fail "$on acknowledged $answers orders, but stored $stored and sold $(sold)"; fi
}

# orders OPTION...
# shellcheck disable=SC2120 # Other parts pass options.
orders() {
  ask order --most $((laps_per_round * callers)) "$@"
  check_orders
}

redis_has_rewritten() { ! redis info persistence | grep -qE '^aof_rewrite_(in_progress|scheduled):1'; }

# Or a round would pay for earlier ones: every third burst makes Redis rewrite its file, and each minute all profiles are reloaded.
start_afresh() {
  halt && serve
  ask profile --most "$callers" --seconds 60
  redis bgrewriteaof >/dev/null
  await 'Redis has rewritten its file' redis_has_rewritten
  let_settle
}

# The rate is that at which a burst is accepted. The warm-up's burst is a tenth.
queued_orders() {
  local sale ended burst=$((round == 0 ? 5000 : 50000))
  start_afresh
  sale=$(call /v1/admin/sales -d '{"shop_id": "1", "title": "100 元代金券", "price_cents": 990, "stock": 100000, "queued": true,
    "pay_within_seconds": 86400, "starts_at": "2026-01-01T00:00:00Z", "ends_at": "2090-01-01T00:00:00Z"}' | jq -r .id)
  ask queued_order --list "$(list sale "$sale")" --most $burst --seconds 60
  ended=$EPOCHREALTIME
  ((answers == burst)) || fail "only $answers of $burst queued orders were accepted in a minute"
  await 'the queue has drained' all_are_stored
  also 's until all are stored' ".answers / .rate + $EPOCHREALTIME - $ended" 10
  check_orders
}

# set_prices CENTS POINTS
set_prices() {
  local id
  for id in $(sales); do
    call "/v1/admin/sales/$id" -X PATCH -d "{\"reason\": \"bench\", \"changes\": {\"price_cents\": $1, \"price_points\": $2}}" >/dev/null
  done
}

free_orders() {
  set_prices 0 0
  orders
}

# orders_for_points PRICE_CENTS
orders_for_points() {
  local before
  set_prices "$1" 1
  before=$(entries)
  orders
  (($(entries) - before == answers)) || fail "$answers orders were acknowledged, but not as many took points"
}

measure_mall() {
  local on=jishi
  ask profile --most "$callers" --seconds 60
  contest 'Order, points and money' 'jishi orders_for_points 990' plain 0.5 'jishi orders'
  # An order that costs no money is also paid, and gets its voucher, in the same request. So does a free one.
  contest 'Order, points alone' 'jishi orders_for_points 0' plain 0.5 'jishi orders' free 0.5 'jishi free_orders'
}

measure_orders() {
  contest_at_both_sizes 'Order, direct' 'jishi orders' textbook "$([[ $stack == MySQL ]] && echo 14 || echo 8)" 'textbook orders'
  [[ $stack == SQLite ]] || contest_at_both_sizes 'Order, queued, in a burst of 50,000' 'jishi queued_orders' floor 0.4 'floor ask floor'
}
