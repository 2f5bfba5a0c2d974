-- Takes back the units of orders that are no longer live. A unit comes back only with its buyer's entry, so
-- this can be repeated.
-- Returns 0 if it must be tried again later.
-- KEYS: the gate, then the bucket of each (member, order) pair in ARGV.
local sale_version = ARGV[1]

local gate_version, remaining = unpack(redis.call('HMGET', KEYS[1], 'sale_version', 'remaining'))
if not gate_version then
  -- Whoever builds the gate will read the database after the commit.
  return 1
end
if not remaining or gate_version ~= sale_version then
  return 0
end
for index = 2, #KEYS do
  local member_id, order_id = ARGV[2 * index - 2], ARGV[2 * index - 1]
  if redis.call('HGET', KEYS[index], member_id) == order_id then
    redis.call('HDEL', KEYS[index], member_id)
    redis.call('HINCRBY', KEYS[1], 'remaining', 1)
  end
end
return 1
