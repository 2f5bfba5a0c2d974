-- Returns a usable entry; or else 1 if the caller now holds the lock to load it, 0 if another does.
-- KEYS: the entry, its lock.
local owner, stamp, min_version, fresh_at_ms, lock_ms = unpack(ARGV)

local entry = redis.call('GET', KEYS[1])
local version, entry_stamp, fresh_until_ms = string.match(entry or '', '^(%d+) (%S+) (%d+) ')
if entry_stamp == stamp and tonumber(version) >= tonumber(min_version)
  and tonumber(fresh_until_ms) > tonumber(fresh_at_ms) then
  return entry
end
return redis.call('SET', KEYS[2], owner, 'NX', 'PX', lock_ms) and 1 or 0
