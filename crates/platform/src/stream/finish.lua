-- Acknowledges and deletes together, so that a stream's length is the count of unsettled entries.
local stream, group = KEYS[1], ARGV[1]

redis.call('XACK', stream, group, unpack(ARGV, 2))
redis.call('XDEL', stream, unpack(ARGV, 2))
