package metrics

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestScrapeSurvivesTheStoreBeingAway(t *testing.T) {
	m := New()
	m.WatchRooms(func() (int, error) { return 0, errors.New("away") })
	m.Move("marbles")
	reply := httptest.NewRecorder()
	m.Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/", nil))
	for _, want := range []string{"parlor_rooms NaN\n", "parlor_moves_total{game=\"marbles\"} 1\n"} {
		if !strings.Contains(reply.Body.String(), want) {
			t.Errorf("no %q in:\n%s", want, reply.Body)
		}
	}
}

// BenchmarkMove is all that metrics add to a move.
func BenchmarkMove(b *testing.B) {
	m := New()
	b.ReportAllocs()
	for b.Loop() {
		m.Commit(300 * time.Microsecond)
		m.Move("tictactoe")
	}
}
