# shellcheck shell=bash disable=SC2034,SC2154
# Whether the thousandth page of a million posts costs more than the first.

# uncached PAGE SECTIONS [QUERY] asks for the same page by another cursor each time, so that every request queries the list.
uncached() {
  local top
  top=$(sql "SELECT id FROM posts_post WHERE section_id <= $2 ORDER BY id DESC LIMIT 1 OFFSET $((20 * ($1 - 1)))")
  perl -MMIME::Base64=encode_base64url -le 'print "$ARGV[0]&cursor=", encode_base64url pack("q>", $ARGV[1] + $_) . "0" for 1..100000' \
    "${3:-order=latest}" $((top + lap * callers)) >"$scratch/queries"
  head -n "$readers" "$scratch/$on.token" >"$scratch/readers"
  ask feed --list "query=$scratch/queries" --list "$(list top "$top")" --list "token=$scratch/readers" --most "$callers"
}

measure_feeds() {
  local at=${installations[-1]}
  contest 'Feed, hot' "$at first_page hot"
  contest 'Feed, page 1,000, not cached' "$at uncached 1000 10" 'page 1' null "$at uncached 1 10"
  contest 'The same, of merged sections' "$at uncached 1000 2 section_id=1" 'page 1' null "$at uncached 1 2 section_id=1"
}
