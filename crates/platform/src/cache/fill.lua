-- If the caller still holds the lock, releases it and stores the caller's entry, if it has one.
-- KEYS: the entry, its lock.
local owner, entry, keep_ms = unpack(ARGV)

if redis.call('GET', KEYS[2]) ~= owner then
  return
end
redis.call('DEL', KEYS[2])
if entry then
  redis.call('SET', KEYS[1], entry, 'PX', keep_ms)
end
