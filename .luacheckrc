std = "lua51"
files["crates"] = {read_globals = {"redis", "KEYS", "ARGV"}}
