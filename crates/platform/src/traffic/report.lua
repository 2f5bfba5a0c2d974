-- Charges what one instance has admitted to the shared buckets.
-- Returns how many instances share them, and for each bucket the microseconds until it is full again.
-- KEYS: the buckets, the instances.
local worker, keep_ms = ARGV[1], ARGV[2]

local time = redis.call('TIME')
local now_us = time[1] * 1e6 + time[2]
redis.call('ZADD', KEYS[2], now_us, worker)
redis.call('ZREMRANGEBYSCORE', KEYS[2], '-inf', now_us - 2e6)

local refills_us = {}
for index = 3, #ARGV, 2 do
  local name, spent_us = ARGV[index], ARGV[index + 1]
  local full_at_us = math.max(tonumber(redis.call('HGET', KEYS[1], name)) or 0, now_us) + spent_us
  -- A debt is at most a second, even after this server's clock stepped back.
  full_at_us = math.min(full_at_us, now_us + 2e6)
  redis.call('HSET', KEYS[1], name, full_at_us)
  refills_us[#refills_us + 1] = full_at_us - now_us
end
redis.call('PEXPIRE', KEYS[1], keep_ms)
redis.call('PEXPIRE', KEYS[2], keep_ms)
return {redis.call('ZCARD', KEYS[2]), refills_us}
