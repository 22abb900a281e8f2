package room

import (
	"errors"
	"fmt"

	"github.com/parlor/parlor/games"
)

// Upgrade moves a running match to the newest rules of its game. If they fail at
// that, the match keeps its own, and that version is not tried again.
type Upgrade struct{}

// CanUpgrade reports whether the newest version of the game, which may be nil, asks for an [Upgrade].
func (r *Room) CanUpgrade(newest games.Game) bool {
	if newest == nil || r.Game == nil || r.Phase() != Playing || r.Lost() {
		return false
	}
	info := newest.Info()
	return info.Upgrades && info.Generation > r.Game.Info().Generation && info.Version != r.failedUpgrade
}

func (Upgrade) apply(d *Draft) error {
	newest := d.env.Games.Get(d.GameName)
	if !d.CanUpgrade(newest) {
		return d.keep()
	}
	wasActive := SeatsOf(d.Status.Active)
	d.Steps++
	d.otherSteps++
	next, err := ask(d.upgradeRules)
	if errors.Is(err, games.ErrBusy) {
		return gameFailed(err)
	}
	if err != nil {
		d.revert()
		d.Effect, d.failedUpgrade = Quiet, newest.Info().Version
		d.Failure = gameFailed(fmt.Errorf("a match cannot be upgraded, and keeps its old rules: %w", Cause(gameFailed(err))))
		return nil
	}
	d.failedUpgrade = ""
	d.unpause()
	d.advance(&next, Step{Seat: games.Spectator})
	d.changeTurns(SeatsOf(d.Status.Active) &^ wasActive)
	return nil
}

func (d *Draft) upgradeRules() (games.State, error) {
	rules := d.newestRules(d.Seats.count())
	if rules == d.Rules || d.Seats>>rules.MaxPlayers != 0 {
		return nil, errors.New("the new rules do not take the room's options, seats or bots")
	}
	d.Rules = rules
	state, err := d.Game.(games.Upgrader).Upgrade(d.table(), d.State, d.context())
	if err == nil {
		_, err = state.Save(nil) // if this failed only at the commit, the upgrade would be retried for ever and block timeouts
	}
	return state, err
}
