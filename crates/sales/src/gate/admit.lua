-- Reserves one unit and queues the order, or says why not. A member who holds an order gets its id.
-- Ids stay strings throughout: a Lua number would round them.
local gate_key, buyers_key, stream_key = unpack(KEYS)
local generation, sale_version, now_ms, member_id, order_id, entry, is_paused, keep_ms, max_unsettled = unpack(ARGV)

local gate_generation, gate_version, remaining, starts_ms, ends_ms = unpack(
  redis.call('HMGET', gate_key, 'generation', 'sale_version', 'remaining', 'starts_ms', 'ends_ms'))
if not gate_generation or tonumber(gate_generation) < tonumber(generation)
  or tonumber(gate_version) < tonumber(sale_version) then
  return 'missing'
end
if not remaining then
  return 'building'
end
if gate_version ~= sale_version then
  -- The caller's terms are older, so it may have chosen the wrong bucket.
  return 'caller_outdated'
end

local held = redis.call('HGET', buyers_key, member_id)
if held then
  return held
elseif tonumber(now_ms) < tonumber(starts_ms) then
  return 'not_started'
elseif tonumber(now_ms) >= tonumber(ends_ms) then
  return 'ended'
elseif is_paused == '1' then
  return 'paused'
elseif tonumber(remaining) <= 0 then
  return 'sold_out'
elseif redis.call('XLEN', stream_key) >= tonumber(max_unsettled) then
  return 'full'
end

-- First, because only a script's first write can be refused for lack of memory.
redis.call('XADD', stream_key, '*', 'json', entry)
redis.call('HINCRBY', gate_key, 'remaining', -1)
redis.call('HSET', buyers_key, member_id, order_id)
redis.call('PEXPIRE', buyers_key, keep_ms)
return 'accepted'
