# From the rounds' figures to a table in Markdown, and a chart in Mermaid.

def median: sort | .[length / 2 | floor];
def grouped: round | tostring | gsub("(?<=[0-9])(?=([0-9]{3})+$)"; ",");
def rounded: (if . < 2 then 100 elif . < 100 then 10 else 1 end) as $scale | . * $scale | round / $scale;
def row: "| " + join(" | ") + " |";
# Like group_by, but in the order of the run.
def runs(key): to_entries | group_by(.value | key) | sort_by(.[0].key) | map(map(.value));

def summary: . as $rounds | .[0] + {
  rate: (map(.rate) | median), p50: (map(.p50) | median), p99: (map(.p99) | median), mb: (map(.mb) | max),
  spread: ((map(.rate) | max - min) / (map(.rate) | median) * 50 | round),
  also: [.[0].also // {} | keys[] as $name | "\($rounds | map(.also[$name]) | median | grouped) \($name)"]
};
def speed: "\(.rate | grouped) ± \(.spread)%" + (.also | map("; " + .) | join(""));
def judged($target): if $target and . < $target then "**\(rounded)**" else "\(rounded)" end;

[runs([.stack, .work])[] | runs(.contender) | map(summary)
  | .[0] as $ours | (map(select(.contender == "tenfold"))[0]) as $tenfold
  | (.[1:] | map(select(.contender != "tenfold")) | if length > 0 then .[] else null end)
  | {$ours, $tenfold, theirs: .}]
| (runs(.ours.stack)[]
    | "### \(.[0].ours.stack)\n",
      (["work", "a second", "p50, ms", "p99, ms", "MB", "beside", "ratio", "target", "tenfold"] | row, (map("---") | row)),
      (.[] | .ours as $ours | [$ours | .work, speed, (.p50, .p99 | rounded | tostring), "\(.mb)"]
        + (.theirs | if . then .target as $target
            | ["\(.contender): \(speed)", ($ours.rate / .rate | judged($target)), "\($target // "")"] else ["", "", ""] end)
        + [.tenfold | if . then .target as $target | .rate / $ours.rate | judged($target) else "" end] | row),
      ""),
  (map(select(.theirs.target))
    | "```mermaid\nxychart-beta horizontal\n  title \"Ratio reached, as a percentage of its target (cut off at 300)\"",
      "  x-axis \(map("\(.ours.stack): \(.ours.work) / \(.theirs.contender)") | tojson)",
      "  y-axis 0 --> 300",
      "  bar \(map([.ours.rate / .theirs.rate / .theirs.target * 100, 300] | min | round) | tojson)",
      "  line \(map(100) | tojson)\n```")
