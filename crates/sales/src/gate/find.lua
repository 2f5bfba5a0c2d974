-- Returns the order that a member holds; 'unknown' if the buyers may be incomplete; or else nil.
local gate_key, buyers_key, stream_key = unpack(KEYS)

local held = redis.call('HGET', buyers_key, ARGV[1])
if not held and redis.call('HEXISTS', gate_key, 'remaining') == 0 and redis.call('XLEN', stream_key) > 0 then
  return 'unknown'
end
return held
