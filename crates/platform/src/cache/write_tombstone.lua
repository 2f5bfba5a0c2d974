-- Leaves a tombstone, unless that version or a later one is already known.
local version, keep_ms = unpack(ARGV)

local known = string.match(redis.call('GET', KEYS[1]) or '', '^%d+') or 0
if tonumber(version) > tonumber(known) then
  redis.call('SET', KEYS[1], version, 'PX', keep_ms)
end
