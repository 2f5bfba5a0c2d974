# shellcheck shell=bash disable=SC2034,SC2154,SC2119,SC2120
# Starts and stops the contenders, with full durability. $on names the one that is meant.

binaries=${BENCH_BINARIES:-target/release}
jishi=$binaries/jishi tool=$binaries/jishi-bench
export JISHI_ADMIN_TOKEN=benchmark-$RANDOM-$RANDOM-on-loopback-only JISHI_LOG_LEVEL=error
export JISHI_JWT_SECRET=$RANDOM-$JISHI_ADMIN_TOKEN
redis_password=loopback-only
declare -A ports pids
# The processes of this stack's database and Redis.
mysql_pids=() redis_pids=()

mysql_url() { echo "mysql://root@127.0.0.1:$mysql_port/$1"; }
redis() { REDISCLI_AUTH=$redis_password redis-cli -p "$redis_port" "$@"; }
call() { curl -fsS --noproxy '*' -H "Authorization: Bearer $JISHI_ADMIN_TOKEN" "http://127.0.0.1:${ports[$on]}$1" "${@:2}"; }

# memory VmRSS|VmHWM|RssFile prints, in MB, what is resident now, what was at most, or the part that is files.
memory() { awk "/^$1:/ { print int(\$2 / 1024) }" "/proc/${pids[$on]}/status"; }

# It takes Jishi up to 15 s to give back what it no longer needs.
idle_memory() { sleep 15 && echo "$(memory VmRSS) MB, of which $(memory RssFile) are the program's files"; }

# cpu_ticks PID... prints their user and their system time. The name in the second field may hold spaces.
cpu_ticks() {
  local pid stat fields user=0 system=0
  for pid; do
    read -r stat <"/proc/$pid/stat"
    read -ra fields <<<"${stat##*) }"
    user=$((user + fields[11])) system=$((system + fields[12]))
  done
  echo "[$user, $system]"
}

# launch COMMAND..., where PORT stands for a free one.
launch() {
  ports[$on]=$(free_port)
  start_server "${ports[$on]}" "${@//PORT/${ports[$on]}}"
  pids[$on]=${started[-1]}
}

halt() {
  kill "${pids[$on]}"
  wait "${pids[$on]}" || true
  mapfile -t started < <(printf '%s\n' "${started[@]}" | grep -vx "${pids[$on]}")
}

# run_jishi LAUNCHER ARGUMENT... adds the flags that find the data.
run_jishi() {
  local place=(--data-dir "$scratch/$on")
  [[ $stack == SQLite ]] ||
    place+=(--database-url "$(mysql_url "$on")" --redis-url "redis://:$redis_password@127.0.0.1:$redis_port" --redis-prefix "$on")
  "$1" "$jishi" "${@:2}" "${place[@]}"
}

# serve FLAG...
serve() {
  run_jishi launch serve --listen 127.0.0.1:PORT "$@"
  call /readyz >/dev/null
}

start_floor() { on=floor launch "$tool" floor PORT; }

start_stack() {
  local on began first_mysql textbook_data=$scratch/textbook
  mysql_pids=() redis_pids=()
  if [[ $stack == MySQL ]]; then
    first_mysql=${#started[@]}
    "$([[ -n ${BENCH_SHARDS:-} ]] && echo start_spider || echo start_mysql)" \
      --innodb-buffer-pool-size=2G --innodb-flush-log-at-trx-commit=1 --loose-innodb-redo-log-capacity=1G
    mysql_pids=("${started[@]:first_mysql}")
    redis_port=$(free_port)
    start_server "$redis_port" redis-server --bind 127.0.0.1 --port "$redis_port" --dir "$scratch" --save '' --appendonly yes \
      --requirepass $redis_password
    redis_pids=("${started[-1]}")
    for on in textbook "${installations[@]}"; do restore_into_mysql "$on"; done
    note_row_sizes
    for on in ${BENCH_SHARDS:+"${installations[@]}"}; do
      deploy/spider/spread "$on" east,west --no-defaults --user=root --socket="$scratch/mysql-$mysql_port.sock"
    done
    textbook_data=$(mysql_url textbook)
  fi
  for on in "${installations[@]}"; do
    began=$EPOCHREALTIME
    serve
    note "$stack, $on: ready within $(jq -n "($EPOCHREALTIME - $began) * 1000 | round") ms"
    await_search
    call /v1/admin/service-keys -d '{"name": "bench", "scopes": ["points:write", "payments:write"], "calls_per_second": null}' |
      jq -r .token >"$scratch/$on.key"
    note "$stack, $on, idle: $(idle_memory)"
    # The hot ranking of so many new posts is made now.
    call '/v1/feed?order=hot' >/dev/null
  done
  cp "$scratch/jishi.key" "$scratch/textbook.key"
  drop_indexes_that_the_textbook_lacks
  on=textbook launch "$tool" textbook PORT "$textbook_data" --jwt-secret "$JISHI_JWT_SECRET"
  lap=0
}

end_stack() {
  local on
  on=textbook halt
  note "$stack: Jishi held at most $(on=jishi memory VmHWM) MB since its last start"
  for on in "${installations[@]}"; do halt; done
  JISHI_LOG_LEVEL=warn on=jishi run_jishi command reconcile >"$scratch/outcome" || fail "$(head "$scratch/outcome")"
}
