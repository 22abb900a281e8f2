package throttle

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestADebtLastsUntilItIsEarnedBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ledger := Ledger{Rate: Rate{Burst: 10, Every: time.Second}}
		for i, step := range []struct {
			wait   time.Duration
			charge int
			inDebt bool
		}{{0, 10, false}, {0, 5, true}, {4 * time.Second, 0, true}, {time.Second, 0, false}, {time.Hour, 11, true}} {
			time.Sleep(step.wait)
			ledger.Charge("ada", step.charge)
			ledger.Charge("", step.charge)
			if ledger.InDebt("ada") != step.inDebt || ledger.InDebt("bob") || ledger.InDebt("") {
				t.Errorf("step %d: want ada's debt to be %v, and no other", i, step.inDebt)
			}
		}
	})
}
