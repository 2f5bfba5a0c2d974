-- For wrk with one thread. Arguments: METHOD TOKEN_FILE PATH...
-- Every member calls the first path, then every member the next, and so on round.
dofile('bench/summary.lua')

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
