-- One step of building a gate. Returns 1, or 0 if the gate is not (or no longer) this builder's to build.
-- Until `remaining` is set, the gate admits no one; if the builder dies, the half-built gate expires.
local gate_key = KEYS[1]
local step, builder, keep_ms = unpack(ARGV)
local lease_ms = 5000

if step == 'begin' then
  local generation, sale_version = ARGV[4], ARGV[5]
  local gate_generation, gate_version = unpack(redis.call('HMGET', gate_key, 'generation', 'sale_version'))
  if gate_generation and tonumber(gate_generation) >= tonumber(generation)
    and tonumber(gate_version) >= tonumber(sale_version) then
    return 0
  end
  redis.call('DEL', gate_key)
  redis.call('HSET', gate_key, 'builder', builder, 'generation', generation, 'sale_version', sale_version)
elseif redis.call('HGET', gate_key, 'builder') ~= builder then
  return 0
elseif step == 'clear_buyers' then
  redis.call('UNLINK', unpack(KEYS, 2))
elseif step == 'add_buyers' then
  redis.call('HSET', KEYS[2], unpack(ARGV, 4))
  redis.call('PEXPIRE', KEYS[2], keep_ms)
elseif step == 'open' then
  redis.call('HSET', gate_key, 'remaining', ARGV[4], 'starts_ms', ARGV[5], 'ends_ms', ARGV[6])
end
-- Every step renews the lease, so 'renew' has nothing else to do.
redis.call('PEXPIRE', gate_key, redis.call('HEXISTS', gate_key, 'remaining') == 1 and keep_ms or lease_ms)
return 1
