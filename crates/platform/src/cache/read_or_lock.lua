-- Returns a usable entry; or else 1 if the caller now holds the lock to load it, 0 if another does.
local entry_key, lock_key = KEYS[1], KEYS[2]
local owner, stamp, floor, fresh_at_ms, lock_ms = unpack(ARGV)

local entry = redis.call('GET', entry_key)
if entry then
  local version, entry_stamp, fresh_until_ms = string.match(entry, '^(%d+) (%S+) (%d+) ')
  if entry_stamp == stamp and tonumber(version) >= tonumber(floor)
    and tonumber(fresh_until_ms) > tonumber(fresh_at_ms) then
    return entry
  end
end
return redis.call('SET', lock_key, owner, 'NX', 'PX', lock_ms) and 1 or 0
