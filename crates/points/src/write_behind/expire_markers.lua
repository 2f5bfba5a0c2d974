-- Lets the markers of settled postings lapse soon.
for index = 1, #KEYS do
  redis.call('PEXPIRE', KEYS[index], ARGV[1])
end
