-- For each attempt, reserves one unit and queues the order, or says why not. A member who holds an order gets its id.
-- Ids stay strings throughout: a Lua number would round them.
-- KEYS: the gate, the stream, the flag that the sale has markers, and for each attempt the bucket of its buyer and
-- the marker that they may be barred.
-- ARGV: these five, and four for each attempt.
local generation, sale_version, is_paused, ttl_ms, max_queued_orders = unpack(ARGV, 1, 5)
local attempts = (#KEYS - 3) / 2

local function to_all(word)
  local replies = {}
  for attempt = 1, attempts do
    replies[attempt] = word
  end
  return replies
end

local gate_generation, gate_version, remaining, starts_ms, ends_ms = unpack(
  redis.call('HMGET', KEYS[1], 'generation', 'sale_version', 'remaining', 'starts_ms', 'ends_ms'))
if not gate_generation or tonumber(gate_generation) < tonumber(generation)
  or tonumber(gate_version) < tonumber(sale_version) then
  return to_all('missing')
end
if not remaining then
  return to_all('building')
end
if gate_version ~= sale_version then
  -- The caller's terms are older, so it may have chosen the wrong buckets.
  return to_all('caller_outdated')
end

remaining, starts_ms, ends_ms = tonumber(remaining), tonumber(starts_ms), tonumber(ends_ms)
local room = tonumber(max_queued_orders) - redis.call('XLEN', KEYS[2])
local accepted = 0
local is_renewed = {}
local has_markers = redis.call('EXISTS', KEYS[3]) == 1

local function refusal(marker_at, now_ms)
  if now_ms < starts_ms then
    return 'not_started'
  elseif now_ms >= ends_ms then
    return 'ended'
  elseif is_paused == '1' then
    return 'paused'
  elseif accepted >= remaining then
    return 'sold_out'
  elseif has_markers and redis.call('EXISTS', KEYS[marker_at]) == 1 then
    return 'may_be_barred'
  elseif accepted >= room then
    return 'full'
  end
end

-- The first two arguments are places in KEYS.
local function reserve(bucket_at, marker_at, now_ms, member_id, order_id, entry)
  local refused = refusal(marker_at, tonumber(now_ms))
  -- Only a script's first write can be refused for lack of memory, so no buyer is left without an entry.
  if refused or redis.call('HSETNX', KEYS[bucket_at], member_id, order_id) == 0 then
    return redis.call('HGET', KEYS[bucket_at], member_id) or refused
  end
  redis.call('XADD', KEYS[2], '*', 'json', entry)
  if not is_renewed[KEYS[bucket_at]] then
    redis.call('PEXPIRE', KEYS[bucket_at], ttl_ms)
    is_renewed[KEYS[bucket_at]] = true
  end
  accepted = accepted + 1
  return 'accepted'
end

local replies = {}
for attempt = 1, attempts do
  replies[attempt] = reserve(2 * attempt + 2, 2 * attempt + 3, unpack(ARGV, 4 * attempt + 2, 4 * attempt + 5))
end
if accepted > 0 then
  redis.call('HINCRBY', KEYS[1], 'remaining', -accepted)
end
return replies
