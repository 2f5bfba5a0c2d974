# shellcheck shell=bash disable=SC2034,SC2154
# Beside cs001020/hmdp and llmons/go-dianping, on the same MySQL and Redis. It needs them built, in the folders that
# HMDP and GO_DIANPING name: the first with its jar under target/, the second with its program as ./server.

# A burst is this small because the peers accept orders much faster than they store them.
peer_orders_per_round=2000
declare -A redis_databases=([hmdp]=0 [go_dianping]=1)

peer_redis() { redis -n "${redis_databases[$on]}" "$@"; }

# prepare_peer SCHEMA TOKEN_PREFIX
prepare_peer() {
  mysql_client -e "CREATE DATABASE $on"
  mysql_client --init-command="SET sql_mode = ''" "$on" <"$1"
  seq "$peer_orders_per_round" | sed "s/^/$2/" >"$scratch/$on.sessions"
  seq "$peer_orders_per_round" | sed 's/.*/HSET login:token:& id & nickName member& icon none/' | peer_redis >/dev/null
  peer_redis XGROUP CREATE stream.orders g1 0 MKSTREAM >/dev/null
}

start_hmdp() {
  local on=hmdp
  prepare_peer "$HMDP/hmdp.sql" ''
  # It reads shops from Redis alone.
  sql "SELECT CONCAT('SET cache:shop:', id, ' ''', JSON_OBJECT('expireTime', 4000000000000, 'data', JSON_OBJECT('id', id,
    'name', name, 'typeId', type_id, 'images', images, 'area', area, 'address', address, 'x', x, 'y', y, 'avgPrice', avg_price,
    'sold', sold, 'comments', comments, 'score', score, 'openHours', open_hours)), '''') FROM tb_shop" | peer_redis >/dev/null
  launch java -jar "$HMDP"/target/*.jar --server.address=127.0.0.1 --server.port=PORT --logging.level.root=off \
    --logging.level.com.hmdp=off --server.tomcat.max-keep-alive-requests=-1 --server.tomcat.accept-count=4096 \
    --spring.datasource.url="jdbc:mysql://127.0.0.1:$mysql_port/hmdp?useSSL=false&serverTimezone=UTC" --spring.datasource.password= \
    --spring.datasource.hikari.maximum-pool-size=50 --spring.redis.host=127.0.0.1 --spring.redis.port="$redis_port" \
    --spring.redis.password="$redis_password" --spring.redis.lettuce.pool.max-active=256 --spring.redis.lettuce.pool.max-idle=256
}

# run_go_dianping PORT
run_go_dianping() {
  jq -n --argjson port "$1" --arg dsn "root@tcp(127.0.0.1:$mysql_port)/go_dianping?charset=utf8mb4&parseTime=True" \
    --arg addr "127.0.0.1:$redis_port" --arg password "$redis_password" --arg log "$scratch/go-dianping.log" '{
      env: "prod", http: {host: "127.0.0.1", $port}, data: {db: {hmdp: {driver: "mysql", $dsn}}, redis: {$addr, $password, db: 1}},
      log: {log_level: "error", mode: "file", encoding: "json", log_file_name: $log}}' >"$scratch/go-dianping.yml"
  cd "$GO_DIANPING" && exec ./server -conf "$scratch/go-dianping.yml" >/dev/null
}

start_go_dianping() {
  local on=go_dianping
  prepare_peer "$GO_DIANPING/deploy/docker-compose/hmdp.sql" 'Bearer '
  launch run_go_dianping PORT
}

# Their sample data has these shops.
peer_shops() { ask peer_shop --list "$(list shop {1..14})" "$@"; }
as_few_shops() { ask shop --list "$(list shop {1..14})"; }

peer_has_stored_all() { (($(sql "SELECT stock FROM tb_seckill_voucher WHERE voucher_id = $lap") == 0)); }

# The rate counts until the last order is in MySQL.
peer_orders() {
  local began
  sql "INSERT INTO tb_seckill_voucher (voucher_id, stock, end_time) VALUES ($lap, $peer_orders_per_round, '2037-01-01')"
  peer_redis SET "seckill:stock:$lap" "$peer_orders_per_round" >/dev/null
  began=$EPOCHREALTIME
  ask peer_order --list "session=$scratch/$on.sessions" --callers "$peer_orders_per_round" --most "$peer_orders_per_round" --seconds 60
  await 'the orders are stored' peer_has_stored_all
  also 'a second accepted' .rate
  figures=$(jq -c ".rate = .answers / ($EPOCHREALTIME - $began)" <<<"$figures")
  (($(sql "SELECT COUNT(*) FROM tb_voucher_order WHERE voucher_id = $lap") == answers)) || fail "$on lost orders"
}

measure_peers() {
  local on
  [[ $stack == MySQL ]] || return 0
  [[ -n ${HMDP:-} && -n ${GO_DIANPING:-} ]] || { note 'The peers are left out: set HMDP and GO_DIANPING' && return; }
  start_hmdp
  start_go_dianping
  # Until the JVM has compiled its hot paths.
  on=hmdp peer_shops --seconds 30
  # So that each has met the same load when its memory is read.
  on=jishi && halt && serve
  contest 'Shop read, of 14' 'jishi as_few_shops' hmdp 5 'hmdp peer_shops' go-dianping 2 'go_dianping peer_shops'
  for on in jishi hmdp go_dianping; do note "After the shop reads, $on holds $(memory VmRSS) MB"; done
  on=jishi ask profile --most "$callers" --seconds 60
  contest 'Order, in MySQL' 'jishi orders' hmdp 10 'hmdp peer_orders' go-dianping 10 'go_dianping peer_orders'
  for on in jishi hmdp go_dianping; do note "After the orders, $on holds $(memory VmRSS) MB"; done
  for on in hmdp go_dianping; do halt; done
}
