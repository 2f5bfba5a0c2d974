-- Reads a page of entries as {id, json} pairs, without taking them.
local from, count = unpack(ARGV)

local page = {}
for _, entry in ipairs(redis.call('XRANGE', KEYS[1], from, '+', 'COUNT', count)) do
  page[#page + 1] = {entry[1], entry[2][2]}
end
return page
