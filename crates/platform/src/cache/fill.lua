-- Releases the caller's lock, and stores its entry, if it has one and nothing newer is known.
local entry_key, lock_key = KEYS[1], KEYS[2]
local owner, version, entry, keep_ms = unpack(ARGV)

if redis.call('GET', lock_key) ~= owner then
  return
end
redis.call('DEL', lock_key)
local known = string.match(redis.call('GET', entry_key) or '', '^%d+') or 0
if entry and tonumber(version) >= tonumber(known) then
  redis.call('SET', entry_key, entry, 'PX', keep_ms)
end
