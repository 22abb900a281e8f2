package server

import (
	"strings"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/metrics"
)

// The labels whose counters start at zero. A test compares them with those that clients and operators are told of.
const (
	refusalCodes = `bad_request unknown_game room_exists room_not_found room_full wrong_password not_in_room not_host
		not_playing not_your_turn illegal_move wrong_state rate_limited game_failed unavailable seat_taken stale_turn banned muted
		token_required token_expired token_invalid`
	dropCauses = `ping_timeout handshake_timeout payload_too_large send_queue_full over_budget protocol_error internal_error`
)

func newMetrics(offered *games.Registry) *metrics.Metrics {
	m := metrics.New()
	m.Expect(strings.Fields(refusalCodes), strings.Fields(dropCauses))
	m.WatchGames(func() (names []string) {
		for _, game := range offered.List() {
			names = append(names, game.Info().Name)
		}
		return names
	})
	return m
}
