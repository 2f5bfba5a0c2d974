-- Acknowledges and deletes together, so that a stream's length is the count of unsettled entries.
-- KEYS: the stream.
local group = ARGV[1]

redis.call('XACK', KEYS[1], group, unpack(ARGV, 2))
redis.call('XDEL', KEYS[1], unpack(ARGV, 2))
