# shellcheck shell=bash disable=SC2154
# Where the machine's CPU time goes while Jishi is under load. It needs `perf`, and the right to sample every process.

# profiled COMMAND... runs it, and leaves the shares in $scratch/profile.json.
profiled() {
  local recorder status=0
  perf record --quiet --all-cpus --freq 499 --no-buildid --output "$scratch/perf.data" &
  recorder=$!
  "$@" || status=$?
  kill "$recorder"
  wait "$recorder" || true
  perf script --input "$scratch/perf.data" --fields comm,pid,ip,sym | profile_shares >"$scratch/profile.json"
  return $status
}

# Code that is inlined into a function of Jishi's counts as Jishi's. SQLite's threads count as the database.
profile_shares() {
  jq -cRn --argjson server "${pids[$on]}" --argjson databases "[$(IFS=, && echo "${mysql_pids[*]}")]" \
    --argjson redis "[$(IFS=, && echo "${redis_pids[*]}")]" '
    def part:
      if .pid == $server then
        if .thread | startswith("sqlx-sqlite") then "database"
        elif .address | test("^ffff.{12}$") then "kernel"
        elif .symbol | test("jishi") then "own"
        else "libraries" end
      elif .pid | IN($databases[]) then "database"
      elif .pid | IN($redis[]) then "redis"
      elif .thread == "jishi-bench" then "generator"
      else null end;
    [inputs | capture("^ *(?<thread>\\S+) +(?<pid>[0-9]+) +(?<address>[0-9a-f]+) (?<symbol>.*)") | .pid |= tonumber | .part = part | select(.part)]
    | length as $all
    | (map(select(.part == "own")) | group_by(.symbol) | map(length) | max) as $largest
    | group_by(.part) | map({(.[0].part): (length / $all)}) | add + {largest: ($largest / $all)}'
}
