-- Reads gates of one shard, each as {id, total, last}. A gate from an earlier opening reads as zeros.
-- KEYS: the shard, then the gates.
local generation, opening = unpack(redis.call('HMGET', KEYS[1], 'generation', 'opening'))
local is_open = opening and tonumber(generation) >= tonumber(ARGV[1])

local gates = {}
for index = 2, #KEYS do
  local gate_opening, id, total, last = unpack(redis.call('HMGET', KEYS[index], 'opening', 'id', 'total', 'last'))
  gates[#gates + 1] = is_open and gate_opening == opening and {id, total, last} or {0, 0, 0}
end
return gates
