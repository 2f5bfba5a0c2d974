# shellcheck shell=bash disable=SC2034,SC2154
# Orders on one hot sale, beside the textbook.

sales() { if [[ -n ${sale:-} ]]; then echo "$sale"; else seq "$lap" $((lap + laps_per_round - 1)); fi; }
in_round() { echo "$1 IN ($(sales | paste -sd,))"; }
sold() { sql "SELECT SUM(stock - remaining) FROM sales_sale WHERE $(in_round id)"; }
all_are_stored() { (($(sold) == answers)); }

check_orders() {
  local stored
  stored=$(sql "SELECT COUNT(*) FROM sales_order WHERE $(in_round sale_id) AND status = 1")
  if ((stored != answers)) || ! all_are_stored; then fail "$on acknowledged $answers orders, but stored $stored and sold $(sold)"; fi
}

# orders OPTION...
orders() {
  ask order --most $((laps_per_round * callers)) "$@"
  check_orders
}

queued_orders() {
  local sale backlog ended
  sale=$(call /v1/admin/sales -d '{"shop_id": "1", "title": "100 元代金券", "price_cents": 990, "stock": 100000, "queued": true,
    "pay_within_seconds": 86400, "starts_at": "2026-01-01T00:00:00Z", "ends_at": "2090-01-01T00:00:00Z"}' | jq -r .id)
  ask queued_order --list "$(list sale "$sale")" --most "$callers"
  backlog=$((answers - $(sold))) ended=$EPOCHREALTIME
  await 'the queue has drained' all_are_stored
  also 'a second then drain' "$backlog / ($EPOCHREALTIME - $ended)"
  check_orders
}

measure_orders() {
  contest_at_both_sizes 'Order, direct' 'jishi orders' textbook "$([[ $stack == MySQL ]] && echo 12 || echo 5)" 'textbook orders'
  [[ $stack == SQLite ]] || contest_at_both_sizes 'Order, queued' 'jishi queued_orders' floor 0.5 'floor ask floor'
}
