-- Adds a batch of postings to one shard's stream.
--
-- A member's gate holds no balance, only the total of all that it has queued. The database knows how much of
-- that it has settled, so the rest, added to the database's balance, is the provisional one.
--
-- KEYS: the shard, its stream; then for each posting its gate, its key's marker and its id's marker.
-- Returns {'draining'}, {'reopened', opening} or {'decided', answer...}.
local generation, known_opening, new_opening, max_points, max_unsettled, gate_ms, marker_ms = unpack(ARGV, 1, 7)
local FIXED, EACH = 7, 8

local shard_generation, opening = unpack(redis.call('HMGET', KEYS[1], 'generation', 'opening'))
if not opening or tonumber(shard_generation) < tonumber(generation) then
  -- The gates may be lost or outdated. Once the stream is empty, the database alone is the truth.
  if redis.call('XLEN', KEYS[2]) > 0 then
    return {'draining'}
  end
  opening = new_opening
  redis.call('HSET', KEYS[1], 'generation', generation, 'opening', opening)
end
redis.call('PEXPIRE', KEYS[1], marker_ms)
if opening ~= known_opening then
  -- The caller may have read the database before the stream was empty.
  return {'reopened', opening}
end

local function digits(number)
  return string.format('%.0f', number)
end

-- The first three arguments are places in KEYS.
local function decide(gate_at, key_marker_at, id_marker_at, first)
  local id, amount, balance, earned, settled_gate, settled_total, new_gate, json = unpack(ARGV, first, first + EACH - 1)
  local earlier = redis.call('GET', KEYS[key_marker_at])
  -- What was queued before this opening has been settled. The caller did not find it, so the database has lost it.
  local earlier_opening = earlier and string.match(earlier, '^{"opening":(%d+),')
  if earlier and (earlier_opening or opening) == opening then
    return earlier
  end
  local gate_opening, gate, total = unpack(redis.call('HMGET', KEYS[gate_at], 'opening', 'id', 'total'))
  if gate_opening ~= opening then
    gate, total = new_gate, 0
  end
  total = total + amount
  local provisional = balance + total - (gate == settled_gate and settled_total or 0)
  if provisional < 0 and tonumber(amount) < 0 then
    return 'insufficient'
  elseif tonumber(amount) > 0 and math.max(provisional, earned + amount) > tonumber(max_points) then
    return 'cap_exceeded'
  elseif redis.call('XLEN', KEYS[2]) >= tonumber(max_unsettled) then
    return 'full'
  end
  local ticket = string.format('{"gate":{"id":%s,"total":%s},"balance":%s}', gate, digits(total), digits(provisional))
  local posting = '{"ticket":' .. ticket .. ',' .. string.sub(json, 2)
  redis.call('XADD', KEYS[2], '*', 'json', posting)
  redis.call('HSET', KEYS[gate_at], 'opening', opening, 'id', gate, 'total', digits(total), 'last', id)
  redis.call('PEXPIRE', KEYS[gate_at], gate_ms)
  redis.call('SET', KEYS[key_marker_at], '{"opening":' .. opening .. ',' .. string.sub(posting, 2), 'PX', marker_ms)
  redis.call('SET', KEYS[id_marker_at], posting, 'PX', marker_ms)
  return posting
end

local answers = {'decided'}
for index = 0, (#KEYS - 2) / 3 - 1 do
  local key = 3 + 3 * index
  answers[#answers + 1] = decide(key, key + 1, key + 2, FIXED + 1 + EACH * index)
end
return answers
