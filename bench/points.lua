-- For wrk with one thread. Arguments: TOKEN MEMBERS KEY_PREFIX. Credits members 1 to MEMBERS in turn.
dofile('bench/summary.lua')

local token, members, prefix, sent = nil, nil, nil, 0

function init(args)
  token, members, prefix = args[1], tonumber(args[2]), args[3]
end

function request()
  sent = sent + 1
  return wrk.format('POST', '/v1/members/' .. (sent % members + 1) .. '/points/entries',
    {Authorization = 'Bearer ' .. token, ['Idempotency-Key'] = prefix .. '-' .. sent},
    '{"amount": 1, "reason": "bench"}')
end
