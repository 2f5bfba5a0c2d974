-- Runs every command that Jishi's other scripts use, and returns the names of those that were refused.
-- It fails as a whole if Redis takes no write, or refuses what the cache needs.
-- KEYS: a string, a hash, a sorted set and a stream, which all exist only while it runs.
redis.call('SET', KEYS[1], 1, 'PX', 1000)
redis.call('GET', KEYS[1])
-- Here too, so that a user who may not delete leaves nothing behind.
redis.call('DEL', KEYS[2], KEYS[3], KEYS[4])

local refused = {}
local function note(name, reply)
  -- NOGROUP follows from another command's refusal.
  if type(reply) == 'table' and reply.err and not string.find(reply.err, 'NOGROUP') then
    refused[#refused + 1] = name
  end
end

note('time', redis.pcall('TIME'))
note('exists', redis.pcall('EXISTS', KEYS[1]))
note('pexpire', redis.pcall('PEXPIRE', KEYS[1], 1000))
note('hset', redis.pcall('HSET', KEYS[2], 'field', 1))
note('hsetnx', redis.pcall('HSETNX', KEYS[2], 'field', 1))
note('hincrby', redis.pcall('HINCRBY', KEYS[2], 'field', 1))
note('hget', redis.pcall('HGET', KEYS[2], 'field'))
note('hmget', redis.pcall('HMGET', KEYS[2], 'field'))
note('hgetall', redis.pcall('HGETALL', KEYS[2]))
note('hexists', redis.pcall('HEXISTS', KEYS[2], 'field'))
note('hlen', redis.pcall('HLEN', KEYS[2]))
note('hdel', redis.pcall('HDEL', KEYS[2], 'field'))
note('zadd', redis.pcall('ZADD', KEYS[3], 1, 'member'))
note('zcard', redis.pcall('ZCARD', KEYS[3]))
note('zremrangebyscore', redis.pcall('ZREMRANGEBYSCORE', KEYS[3], 0, 1))
note('xadd', redis.pcall('XADD', KEYS[4], '*', 'field', 1))
note('xlen', redis.pcall('XLEN', KEYS[4]))
note('xrange', redis.pcall('XRANGE', KEYS[4], '-', '+'))
note('xgroup', redis.pcall('XGROUP', 'CREATE', KEYS[4], 'probe', '0', 'MKSTREAM'))
note('xreadgroup', redis.pcall('XREADGROUP', 'GROUP', 'probe', 'probe', 'STREAMS', KEYS[4], '>'))
note('xpending', redis.pcall('XPENDING', KEYS[4], 'probe'))
note('xclaim', redis.pcall('XCLAIM', KEYS[4], 'probe', 'probe', 0, '0-1', 'JUSTID'))
note('xack', redis.pcall('XACK', KEYS[4], 'probe', '0-1'))
note('xdel', redis.pcall('XDEL', KEYS[4], '0-1'))
note('unlink', redis.pcall('UNLINK', KEYS[1]))

redis.call('DEL', KEYS[1], KEYS[2], KEYS[3], KEYS[4])
return refused
