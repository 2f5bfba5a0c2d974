-- One step of building a gate. Returns 1, or 0 if the gate is not (or no longer) this builder's to build.
-- Until `remaining` is set, the gate accepts no order; if the builder dies, the half-built gate expires.
-- KEYS: the gate, then the step's buckets of buyers.
local step, builder, ttl_ms = unpack(ARGV)
local lease_ms = 5000

if step == 'begin' then
  local generation, sale_version = ARGV[4], ARGV[5]
  local gate_generation, gate_version = unpack(redis.call('HMGET', KEYS[1], 'generation', 'sale_version'))
  if gate_generation and tonumber(gate_generation) >= tonumber(generation)
    and tonumber(gate_version) >= tonumber(sale_version) then
    return 0
  end
  redis.call('DEL', KEYS[1])
  redis.call('HSET', KEYS[1], 'builder', builder, 'generation', generation, 'sale_version', sale_version)
elseif redis.call('HGET', KEYS[1], 'builder') ~= builder then
  return 0
elseif step == 'clear_buyers' then
  for index = 2, #KEYS do
    redis.call('UNLINK', KEYS[index])
  end
elseif step == 'add_buyers' then
  redis.call('HSET', KEYS[2], unpack(ARGV, 4))
  redis.call('PEXPIRE', KEYS[2], ttl_ms)
elseif step == 'open' then
  redis.call('HSET', KEYS[1], 'remaining', ARGV[4], 'starts_ms', ARGV[5], 'ends_ms', ARGV[6])
end
-- Every step renews the lease, so 'renew' has nothing else to do.
local is_open = redis.call('HEXISTS', KEYS[1], 'remaining') == 1
redis.call('PEXPIRE', KEYS[1], is_open and ttl_ms or lease_ms)
return 1
