-- For wrk with one thread. Arguments: METHOD TOKEN_FILE PATH...
-- Every member calls the first path, then every member the next, and so on round.
local method, tokens, paths, sent = nil, {}, {}, 0

function init(args)
  method, paths = args[1], {unpack(args, 3)}
  for token in io.lines(args[2]) do
    tokens[#tokens + 1] = token
  end
end

function request()
  local token = tokens[sent % #tokens + 1]
  local path = paths[math.floor(sent / #tokens) % #paths + 1]
  sent = sent + 1
  return method .. ' ' .. path .. ' HTTP/1.1\r\nHost: jishi\r\nAuthorization: Bearer ' .. token .. '\r\n\r\n'
end

-- Prints: answers, failures, answers a second, p50 in ms, p99 in ms.
function done(summary, latency)
  local errors = summary.errors
  print(string.format('%d %d %.0f %.1f %.1f', summary.requests,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout,
    summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
