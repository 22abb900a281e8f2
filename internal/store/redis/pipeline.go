package redis

import (
	"context"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	// pipelines is how many groups of commits may be in flight, so that one is
	// being gathered or read while Redis works on another.
	pipelines = 2
	maxGroup  = 128
)

// A queuedCommit is one run of the commit script.
type queuedCommit struct {
	keys  []string
	since time.Time
	args  []any
	reply *goredis.Cmd
	done  chan struct{} // closed once reply is set
}

// runCommit sends the script along with whatever else is waiting. That nearly
// halves what a move costs Redis in BenchmarkMove.
func (s *Store) runCommit(ctx context.Context, keys []string, args []any) *goredis.Cmd {
	q := &queuedCommit{keys: keys, args: args, since: time.Now(), done: make(chan struct{})}
	select {
	case s.commits <- q:
	case <-ctx.Done():
		return goredis.NewCmdResult(nil, ctx.Err())
	}
	<-q.done // not ctx: the arguments are the caller's, and in use until then
	if goredis.HasErrorPrefix(q.reply.Err(), "NOSCRIPT") {
		return commitScript.Eval(ctx, s.client, keys, args...)
	}
	return q.reply
}

// sendCommits never waits for a group to fill.
func (s *Store) sendCommits(ctx context.Context) {
	for {
		var group []*queuedCommit
		select {
		case q := <-s.commits:
			group = append(group, q)
		case <-ctx.Done():
			return
		}
		for more := true; more && len(group) < maxGroup; {
			select {
			case q := <-s.commits:
				group = append(group, q)
			default:
				more = false
			}
		}
		s.sendGroup(ctx, group)
	}
}

func (s *Store) sendGroup(ctx context.Context, group []*queuedCommit) {
	ctx, cancel := context.WithDeadline(ctx, group[0].since.Add(callTimeout))
	defer cancel()
	pipe := s.client.Pipeline()
	for _, q := range group {
		q.reply = commitScript.EvalSha(ctx, pipe, q.keys, q.args...)
	}
	_, _ = pipe.Exec(ctx) // each reply has its own error
	for _, q := range group {
		close(q.done)
	}
}
