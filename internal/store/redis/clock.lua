-- Advances the store's clock over the time that some node's lease covered,
-- renews the caller's lease, and returns the clock. Only this server's wall
-- clock is read, and a step in it moves the store's by one lease at most.
local meta, leases = KEYS[1], KEYS[2]
local format, node, lease, longest = tonumber(ARGV[1]), ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local raiseFormat = ARGV[5] == '1'

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local stored = redis.call('HMGET', meta, 'format', 'clock', 'seen')
if (tonumber(stored[1]) or format) > format then
  return redis.error_reply('FORMAT the data has format ' .. stored[1] ..
    ', from a newer Parlor; this one reads format ' .. format)
end

local clock, seen = tonumber(stored[2]) or now, tonumber(stored[3]) or now
local covered = tonumber(redis.call('ZRANGE', leases, -1, -1, 'WITHSCORES')[2]) or seen
clock = clock + math.max(0, math.min(now, covered, seen + longest) - seen)

redis.call('HSET', meta, 'clock', clock, 'seen', now)
if raiseFormat then
  redis.call('HSET', meta, 'format', format)
end
redis.call('ZADD', leases, now + lease, node)
redis.call('ZREMRANGEBYSCORE', leases, '-inf', now)
return clock
