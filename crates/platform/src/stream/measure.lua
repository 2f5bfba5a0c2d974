-- Returns how many entries wait, and the age of the oldest in milliseconds.
local oldest = redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', 1)[1]
if not oldest then
  return {0, 0}
end
local time = redis.call('TIME')
return {redis.call('XLEN', KEYS[1]), time[1] * 1000 + time[2] / 1000 - string.match(oldest[1], '^%d+')}
