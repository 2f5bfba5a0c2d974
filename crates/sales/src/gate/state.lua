-- Returns the gate's builder, generation, terms and remaining units, the count of queued orders, and the
-- count of buyers in the buckets, all at one instant.
-- KEYS: the gate, the stream, then the buckets.
local state = redis.call('HMGET', KEYS[1], 'builder', 'generation', 'sale_version', 'remaining')
state[5] = redis.call('XLEN', KEYS[2])
state[6] = 0
for index = 3, #KEYS do
  state[6] = state[6] + redis.call('HLEN', KEYS[index])
end
return state
