# From the profiled rounds to one table in Markdown, in percent.

def row: "| " + join(" | ") + " |";
def percent: (. // 0) * 100 | round | tostring;

(["work", "on", "Jishi", "its largest function", "libraries", "kernel", "database", "Redis", "load generator"] | row, (map("---") | row)),
(.[] | [.work, .stack, (.profile | .own, .largest, .libraries, .kernel, .database, .redis, .generator | percent)] | row)
