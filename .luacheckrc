std = "lua51"
files["crates"] = {read_globals = {"redis", "KEYS", "ARGV"}}
files["bench"] = {globals = {"wrk", "setup", "init", "request", "response", "done"}, allow_defined = true}
