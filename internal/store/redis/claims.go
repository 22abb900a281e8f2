package redis

import (
	"context"
	"errors"
	"fmt"
	"time"

	redigo "github.com/gomodule/redigo/redis"
)

const claimSource = `
local holder = redis.call('GET', KEYS[1]) or ARGV[1]
if holder == ARGV[1] then
  redis.call('SET', KEYS[1], holder, 'PX', ARGV[2])
end
return holder`

// Claim gives a name to holder for ttl, unless another has it, and returns
// whoever has it now. Claiming again renews.
func (s *Store) Claim(ctx context.Context, name, holder string, ttl time.Duration) (string, error) {
	holder, err := redigo.String(s.do(ctx, "EVAL", claimSource, 1, s.prefix+"claim:"+name, holder, ttl.Milliseconds()))
	if err != nil {
		return "", fmt.Errorf("redis: claim: %w", err)
	}
	return holder, nil
}

// Holder returns who has claimed a name, or "" if nobody has.
func (s *Store) Holder(ctx context.Context, name string) (string, error) {
	holder, err := redigo.String(s.do(ctx, "GET", s.prefix+"claim:"+name))
	if err != nil && !errors.Is(err, redigo.ErrNil) {
		return "", fmt.Errorf("redis: look up a claim: %w", err)
	}
	return holder, nil
}
