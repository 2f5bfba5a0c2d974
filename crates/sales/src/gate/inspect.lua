-- Returns the gate's builder, generation, terms and remaining units, the count of unsettled entries, and the
-- count of buyers in the buckets that follow the first two keys, all at one instant.
local gate_key, stream_key = KEYS[1], KEYS[2]

local state = redis.call('HMGET', gate_key, 'builder', 'generation', 'sale_version', 'remaining')
state[5], state[6] = redis.call('XLEN', stream_key), 0
for index = 3, #KEYS do
  state[6] = state[6] + redis.call('HLEN', KEYS[index])
end
return state
