# shellcheck shell=bash disable=SC2034,SC2154
# Lets the contenders take turns, and keeps their figures.

rounds=${BENCH_ROUNDS:-3} round_seconds=${BENCH_SECONDS:-3}
# No round gets through more sales than this.
laps_per_round=3
# Every round's figures, which outlast a run that fails.
results=target/bench.jsonl profiles=target/bench-profiles.jsonl

fail() { echo "$1" >&2 && exit 1; }
note() { echo "- $1" | tee -a "$scratch/notes" >&2; }

# ask CALL... [OPTION...] puts load on the server $on, and sets $figures and $answers. An option's last list wins.
ask() {
  local name lists=(--list "$(list admin "$JISHI_ADMIN_TOKEN")")
  for name in "$scratch/$on".{member,token,key}; do
    [[ ! -f $name ]] || lists+=(--list "${name##*.}=$name")
  done
  ticks_before=$(all_ticks)
  figures=$(${is_profiled:+profiled} "$tool" load "${ports[$on]}" --seconds "$round_seconds" --callers "$callers" --first-lap "$lap" "${lists[@]}" "$@")
  [[ -z ${is_profiled:-} ]] || figures=$(jq -c --slurpfile shares "$scratch/profile.json" '.profile = $shares[0]' <<<"$figures")
  answers=$(jq .answers <<<"$figures")
}

# list NAME VALUE... prints the argument of a --list that holds the values.
list() { printf '%s\n' "${@:2}" >"$scratch/list.$1" && echo "$1=$scratch/list.$1"; }

# also NAME EXPRESSION [LIMIT] adds a figure to the round's. Its target is to stay under the limit.
also() { figures=$(jq -c --arg name "$1" ".also[\$name] = {value: ($2), limit: ${3:-null}}" <<<"$figures"); }

all_ticks() { echo "[$(cpu_ticks "${pids[$on]}"), $(cpu_ticks "${mysql_pids[@]}"), $(cpu_ticks "${redis_pids[@]}")]"; }

# Adds the µs of CPU for each answer since the last `ask` began, unless the round has counted them already.
count_cpu() {
  figures=$(jq -c --argjson before "$ticks_before" --argjson after "$(all_ticks)" --argjson hertz "$(getconf CLK_TCK)" '
    (1e6 / $hertz / .answers) as $scale | ([$after, $before] | map(flatten) | transpose | map((.[0] - .[1]) * $scale)) as $used
    | .cpu //= {user: $used[0], system: $used[1], mysql: ($used[2] + $used[3]), redis: ($used[4] + $used[5])}' <<<"$figures")
}

# Waits, for ten seconds at most, until the server uses no more than a tenth of a core.
let_settle() {
  local before
  for _ in {1..100}; do
    before=$(cpu_ticks "${pids[$on]}")
    sleep 0.1
    if jq -en "($(cpu_ticks "${pids[$on]}") | add) - ($before | add) <= 1" >/dev/null; then break; fi
  done
}

# await WHAT COMMAND... gives it two minutes to succeed.
await() {
  local deadline=$((SECONDS + 120))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "$stack, $on: gave up waiting until $1"
    sleep 0.1
  done
}

events_are_numbered() { [[ -z $(sql 'SELECT id FROM platform_outbox WHERE last_number IS NULL LIMIT 1') ]]; }

# play WORK CONTENDER TARGET 'SERVER COMMAND...' is one round.
play() {
  local on words
  read -ra words <<<"$4"
  on=${words[0]} lap=$((lap + laps_per_round))
  "${words[@]:1}"
  # So that a round pays for the work that it leaves behind, and the next does not.
  [[ " ${installations[*]} " != *" $on "* ]] || await 'the events are numbered' events_are_numbered
  let_settle
  count_cpu
  jq -c --arg stack "$stack" --arg work "$1" --arg contender "$2" --argjson target "$3" --argjson mb "$(memory VmRSS)" \
    '{$stack, $work, $contender, $target, $mb} + .' <<<"$figures"
}

# contest WORK 'SERVER COMMAND...' [BASELINE TARGET 'SERVER COMMAND...']... The first round only warms up.
contest() {
  local round at entrants=(jishi null "${@:2}")
  echo "$stack: $1" >&2
  for round in $(seq 0 "$rounds"); do
    for ((at = 0; at < ${#entrants[@]}; at += 3)); do
      if ((round == 0)); then
        round_seconds=1 play "$1" "${entrants[@]:at:3}" >/dev/null
      else
        play "$1" "${entrants[@]:at:3}" >>$results
      fi
    done
  done
  # In a round of its own, so that sampling slows no figure.
  [[ ${BENCH_PROFILE:-} != on ]] || is_profiled=yes play "$1" jishi null "$2" >>$profiles
}

# A contest in which the installation with ten times the data takes part too, after each has met every caller.
contest_at_both_sizes() {
  local on
  for on in "${installations[@]}"; do ask profile --most "$callers" --seconds 60; done
  if ((${#installations[@]} > 1)); then contest "$@" tenfold 0.75 "tenfold ${2#jishi }"; else contest "$@"; fi
}

report() {
  [[ ! -s $results ]] || jq -rsf bench/report.jq $results
  [[ ! -s $profiles ]] || { echo && jq -rsf bench/profile.jq $profiles; }
  echo && cat "$scratch/notes"
}
