# shellcheck shell=bash disable=SC2034,SC2154
# Whether memory stays flat while more connections write than may be under way.

measure_overload() {
  local on=jishi sizes=()
  [[ $stack == MySQL ]] || return 0
  halt && serve
  for _ in 1 2 3; do
    lap=$((lap + laps_per_round))
    hot_credits --connections 9500 --seconds 8 --may-shed
    sizes+=("$(memory VmHWM)")
  done
  note "Overload: at most ${sizes[*]} MB after each wave; the last had $(jq -r '"\(.answers) served and \(.shed) shed"' <<<"$figures")"
  halt && serve
}
