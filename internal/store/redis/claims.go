package redis

import (
	"context"
	"errors"
	"fmt"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

var claimScript = goredis.NewScript(`
local holder = redis.call('GET', KEYS[1]) or ARGV[1]
if holder == ARGV[1] then
  redis.call('SET', KEYS[1], holder, 'PX', ARGV[2])
end
return holder`)

// Claim gives a name to holder for ttl, unless another has it, and returns
// whoever has it now. Claiming again renews.
func (s *Store) Claim(ctx context.Context, name, holder string, ttl time.Duration) (string, error) {
	holder, err := s.call(ctx, func(ctx context.Context) *goredis.Cmd {
		return claimScript.Run(ctx, s.client, []string{s.prefix + "claim:" + name}, holder, ttl.Milliseconds())
	}).Text()
	if err != nil {
		return "", fmt.Errorf("redis: claim: %w", err)
	}
	return holder, nil
}

// Holder returns who has claimed a name, or "" if nobody has.
func (s *Store) Holder(ctx context.Context, name string) (string, error) {
	holder, err := s.do(ctx, "GET", s.prefix+"claim:"+name).Text()
	if err != nil && !errors.Is(err, goredis.Nil) {
		return "", fmt.Errorf("redis: look up a claim: %w", err)
	}
	return holder, nil
}
