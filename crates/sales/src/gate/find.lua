-- Returns the order that a member holds; 'unknown' if the buyers may be incomplete; or else nil.
-- KEYS: the gate, the member's bucket of buyers, the stream.
local member_id, sale_version = unpack(ARGV)

local held = redis.call('HGET', KEYS[2], member_id)
local remaining, gate_version = unpack(redis.call('HMGET', KEYS[1], 'remaining', 'sale_version'))
-- Under other terms, the member may be in another bucket.
if not held and (not remaining or gate_version ~= sale_version) and redis.call('XLEN', KEYS[3]) > 0 then
  return 'unknown'
end
return held
