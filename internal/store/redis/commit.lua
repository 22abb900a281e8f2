-- Compares, writes, logs, indexes and publishes one change, and writes the puts
-- that go with it. Returns 0 on a conflict.
--
-- Redis cannot roll a script back. It refuses only the first write (when full,
-- or a replica), so nothing after that may be able to fail.
local record, log = KEYS[1], KEYS[2]
local from, to, value, entry, trim, channel, header, prefix = unpack(ARGV, 1, 8)

if (redis.call('HGET', record, 'rev') or '') ~= from then
  return 0
end

local oldTags = prefix and redis.call('HGET', record, 'tags')

if to == '' then
  redis.call('UNLINK', record, log)
else
  redis.call('HSET', record, 'rev', to, 'value', value)
  if entry ~= '' then
    redis.call('ZADD', log, '0', entry)
  end
  if trim ~= '' then
    redis.call('ZREMRANGEBYLEX', log, '-', '(' .. trim)
  end
end

-- Most moves leave the index alone, have no puts, and send no more arguments.
if prefix then
  local function count(key, by)
    redis.call('HINCRBY', prefix .. 'count', string.match(key, '^[^/]*'), by)
  end

  -- Gives a record the index at ARGV[at]: when it is due, how many tags it has,
  -- and the tags. Returns where the next argument is.
  local function reindex(key, old, at)
    local due, last = ARGV[at], at + 1 + ARGV[at + 1]
    local tags = { unpack(ARGV, at + 2, last) }
    local packed = #tags > 0 and cmsgpack.pack(tags)
    if packed ~= old then
      for _, tag in ipairs(old and cmsgpack.unpack(old) or {}) do
        redis.call('ZREM', prefix .. 'tag:' .. tag, key)
      end
      for _, tag in ipairs(tags) do
        redis.call('ZADD', prefix .. 'tag:' .. tag, '0', key)
      end
      if packed then
        redis.call('HSET', prefix .. 'record:' .. key, 'tags', packed)
      else
        redis.call('HDEL', prefix .. 'record:' .. key, 'tags')
      end
    end
    if due == '0' then
      redis.call('ZREM', prefix .. 'due', key)
    else
      redis.call('ZADD', prefix .. 'due', due, key)
    end
    return last + 1
  end

  -- The change's key, or nothing if its index stays.
  local at = 10
  if ARGV[9] ~= '' then
    if (from == '') ~= (to == '') then
      count(ARGV[9], from == '' and '1' or '-1')
    end
    at = reindex(ARGV[9], oldTags, at)
  end

  -- Each put is a key, a revision, a value and an index.
  while ARGV[at] do
    local key = ARGV[at]
    local put = prefix .. 'record:' .. key
    if redis.call('HSET', put, 'rev', ARGV[at + 1], 'value', ARGV[at + 2]) > 0 then
      count(key, '1')
    end
    redis.call('UNLINK', prefix .. 'log:' .. key)
    at = reindex(key, redis.call('HGET', put, 'tags'), at + 3)
  end
end

redis.call('PUBLISH', channel, header .. value)
return 1
