# shellcheck shell=bash disable=SC2034,SC2154
# What is answered from memory, beside the floor.

shops() { ask shop --list "$(list shop {1..1000})"; }
refusals() { ask sold_out --list "$(list sale 2)"; }

# feed QUERY sets $feed to the options that ask for it.
feed() {
  feed=(--list "$(list query "$1")" --list "$(list top "$(call "/v1/feed?$1" | jq -r '.items[0].id')")")
}

first_page() {
  feed "order=$1"
  ask feed "${feed[@]}" --callers "$readers"
}

# In a new process whose connections already have their buffers.
note_profiles_memory() {
  local on=jishi before times
  # The day's first visits are written, which fills SQLite's cache of pages. That is not the profiles' memory.
  ask profile --most "$callers" --seconds 60
  halt && serve
  round_seconds=1 shops
  let_settle
  before=$(memory VmRSS)
  # From the eighth read on, a profile keeps its reply too.
  for times in {1..8}; do
    ask profile --most "$callers" --seconds 60
    ((times == 2 || times == 8)) || continue
    let_settle
    note "$stack: $answers cached profiles, read $times times, take $(($(memory VmRSS) - before)) MB (target: 70), above the $before MB before them"
  done
}

first_page_gzip() { ask feed_gzip --callers "$readers"; }

measure_reads() {
  local on
  note_profiles_memory
  # First, so that its rounds end within the minute for which the process keeps the profiles that were just read.
  contest_at_both_sizes 'Profile read' 'jishi ask profile' floor 0.8 'floor ask floor'
  contest_at_both_sizes 'Shop read' 'jishi shops' floor 0.9 'floor ask floor'
  # For the same reason in a new process, since a refusal needs the buyer's profile.
  on=jishi && halt && serve
  contest_at_both_sizes 'Sold-out refusal' 'jishi refusals' floor 0.8 'floor ask floor'
  contest_at_both_sizes 'Feed, first page' 'jishi first_page latest' floor 0.6 'floor ask floor' \
    'floor of 20 KB' null 'floor ask floor_page'
  contest_at_both_sizes 'Feed, first page, gzip' 'jishi first_page_gzip' floor 0.6 'floor ask floor'
  on=jishi && note "$stack: a feed's page has $(call /v1/feed | wc -c) bytes, and a shop $(call /v1/shops/1 | wc -c)"
}
