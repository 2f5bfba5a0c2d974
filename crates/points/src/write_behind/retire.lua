-- Lets the markers of settled postings lapse soon.
for _, marker in ipairs(KEYS) do
  redis.call('PEXPIRE', marker, ARGV[1])
end
