-- For wrk with one thread. Arguments: TOKEN ORDER_FILE. Pays each order once.
dofile('bench/summary.lua')

local token, orders, sent = nil, {}, 0

function init(args)
  token = args[1]
  for order in io.lines(args[2]) do
    orders[#orders + 1] = order
  end
end

function request()
  sent = sent + 1
  -- Past the last order this is a 404, which fails the run: a repeated payment would be too cheap to count.
  local order = orders[sent] or 'none'
  return wrk.format('POST', '/v1/orders/' .. order .. '/payments', {Authorization = 'Bearer ' .. token},
    '{"reference": "' .. order .. '", "amount_cents": 990}')
end
