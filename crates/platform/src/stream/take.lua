-- Takes a batch as {id, json} pairs: abandoned entries if there are any, or else new ones.
-- An ordered stream has one batch pending at a time, which is abandoned as a whole.
-- XAUTOCLAIM is not used, because Redis 6.2 does not name the pending entries that were deleted.
-- KEYS: the stream.
local group, consumer, count, abandoned_ms, is_ordered = unpack(ARGV)

if redis.call('EXISTS', KEYS[1]) == 0 then
  return {}
end
local idle_ms = is_ordered == '1' and 0 or abandoned_ms
local abandoned = redis.pcall('XPENDING', KEYS[1], group, 'IDLE', idle_ms, '-', '+', count)
if abandoned.err then
  -- The stream is new, or was made anew after a flush.
  -- A full Redis refuses only a script's first write, and never an acknowledgement.
  redis.call('XACK', KEYS[1], group, '0-0')
  redis.call('XGROUP', 'CREATE', KEYS[1], group, '0')
  abandoned = {}
elseif abandoned[1] and abandoned[1][3] < tonumber(abandoned_ms) then
  return {}
end

local batch = {}
for _, pending in ipairs(abandoned) do
  local id = pending[1]
  local entry = redis.call('XRANGE', KEYS[1], id, id)[1]
  if entry then
    redis.call('XCLAIM', KEYS[1], group, consumer, 0, id, 'JUSTID')
  end
  batch[#batch + 1] = {id, entry and entry[2][2] or false}
end
if #batch == 0 then
  local read = redis.call('XREADGROUP', 'GROUP', group, consumer, 'COUNT', count, 'STREAMS', KEYS[1], '>')
  for _, entry in ipairs(read and read[1][2] or {}) do
    batch[#batch + 1] = {entry[1], entry[2][2]}
  end
end
return batch
