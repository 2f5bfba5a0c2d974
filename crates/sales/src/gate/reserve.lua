-- Reserves one unit and queues the order, or says why not. A member who holds an order gets its id.
-- Ids stay strings throughout: a Lua number would round them.
-- KEYS: the gate, the member's bucket of buyers, the stream, the marker that the member may be barred.
local generation, sale_version, now_ms, member_id, order_id, entry, is_paused, ttl_ms, max_queued_orders = unpack(ARGV)

local gate_generation, gate_version, remaining, starts_ms, ends_ms = unpack(
  redis.call('HMGET', KEYS[1], 'generation', 'sale_version', 'remaining', 'starts_ms', 'ends_ms'))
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

local held = redis.call('HGET', KEYS[2], member_id)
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
elseif redis.call('EXISTS', KEYS[4]) == 1 then
  return 'may_be_barred'
elseif redis.call('XLEN', KEYS[3]) >= tonumber(max_queued_orders) then
  return 'full'
end

-- First, because only a script's first write can be refused for lack of memory.
redis.call('XADD', KEYS[3], '*', 'json', entry)
redis.call('HINCRBY', KEYS[1], 'remaining', -1)
redis.call('HSET', KEYS[2], member_id, order_id)
redis.call('PEXPIRE', KEYS[2], ttl_ms)
return 'accepted'
