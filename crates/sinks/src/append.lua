-- KEYS: the stream. ARGV: about how many entries it keeps, then the type, key and JSON of each event.
for at = 2, #ARGV, 3 do
  redis.call('XADD', KEYS[1], 'MAXLEN', '~', ARGV[1], '*', 'type', ARGV[at], 'key', ARGV[at + 1], 'event', ARGV[at + 2])
end
