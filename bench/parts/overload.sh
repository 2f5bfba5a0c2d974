# shellcheck shell=bash disable=SC2034,SC2154
# Whether memory stays flat while more connections write than may be under way.

measure_overload() {
  local on=jishi sizes=()
  [[ $stack == MySQL ]] || return 0
  # As behind a gateway. One address would be held to its share of the connections.
  halt && serve --trusted-proxies 127.0.0.1
  for _ in 1 2 3; do
    lap=$((lap + laps_per_round))
    hot_credits --connections 9500 --seconds 8 --may-shed
    sizes+=("$(memory VmHWM)")
  done
  note "Overload: at most ${sizes[*]} MB after each wave; the last had $(jq -r '"\(.answers) served and \(.shed) shed"' <<<"$figures")"
  note "Overload, idle afterwards: $(idle_memory)"
  halt && serve
}
