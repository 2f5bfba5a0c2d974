std = "lua51"
files["crates"] = {read_globals = {"redis", "KEYS", "ARGV"}}
files["bench"] = {globals = {"init", "request", "done"}, read_globals = {"wrk"}}
