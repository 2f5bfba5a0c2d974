-- Returns the order that a member holds; 'unknown' if the buyers may be incomplete; or else nil.
local gate_key, buyers_key, stream_key = unpack(KEYS)
local member_id, sale_version = unpack(ARGV)

local held = redis.call('HGET', buyers_key, member_id)
local remaining, gate_version = unpack(redis.call('HMGET', gate_key, 'remaining', 'sale_version'))
-- Under other terms, the member may lie in another bucket.
if not held and (not remaining or gate_version ~= sale_version) and redis.call('XLEN', stream_key) > 0 then
  return 'unknown'
end
return held
