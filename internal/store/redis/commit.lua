-- Compares, writes, logs, indexes and publishes one change. Returns 0 on a conflict.
--
-- Redis cannot roll a script back. It refuses only the first write (when full,
-- or a replica), so nothing after that may be able to fail.
local record, log = KEYS[1], KEYS[2]
local from, to, value, entry, trim, channel, header = unpack(ARGV, 1, 7)

if (redis.call('HGET', record, 'rev') or '') ~= from then
  return 0
end

-- Most moves leave the index alone, and send no more arguments.
local prefix, key, kind, due = unpack(ARGV, 8, 11)
local oldTags = due and redis.call('HGET', record, 'tags')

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

if (from == '') ~= (to == '') then
  redis.call('HINCRBY', prefix .. 'count', kind, from == '' and '1' or '-1')
end

if due then
  local tags = { unpack(ARGV, 12) }
  local packed = #tags > 0 and cmsgpack.pack(tags)
  if packed ~= oldTags then
    for _, tag in ipairs(oldTags and cmsgpack.unpack(oldTags) or {}) do
      redis.call('ZREM', prefix .. 'tag:' .. tag, key)
    end
    for _, tag in ipairs(tags) do
      redis.call('ZADD', prefix .. 'tag:' .. tag, '0', key)
    end
    if packed then
      redis.call('HSET', record, 'tags', packed)
    else
      redis.call('HDEL', record, 'tags')
    end
  end
  if due == '0' then
    redis.call('ZREM', prefix .. 'due', key)
  else
    redis.call('ZADD', prefix .. 'due', due, key)
  end
end

redis.call('PUBLISH', channel, header .. value)
return 1
