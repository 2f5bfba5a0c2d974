-- Returns the gate's builder and remaining units, and the count of unsettled entries, at one instant.
local gate_key, stream_key = unpack(KEYS)

local builder, remaining = unpack(redis.call('HMGET', gate_key, 'builder', 'remaining'))
return {builder, remaining, redis.call('XLEN', stream_key)}
