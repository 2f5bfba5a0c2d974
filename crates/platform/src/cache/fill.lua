-- Releases the caller's lock, and stores its entry, if it has one and nothing newer is known.
-- KEYS: the entry, its lock.
local owner, version, entry, keep_ms = unpack(ARGV)

if redis.call('GET', KEYS[2]) ~= owner then
  return
end
redis.call('DEL', KEYS[2])
local known = string.match(redis.call('GET', KEYS[1]) or '', '^%d+') or 0
if entry and tonumber(version) >= tonumber(known) then
  redis.call('SET', KEYS[1], entry, 'PX', keep_ms)
end
