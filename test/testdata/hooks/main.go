// Hooks is a Parlor server that prints each call of its hooks. With HANG set,
// RecordResult does not return while the server runs.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/parlor/parlor/server"
)

func main() {
	server.Main(server.Config{
		MatchFinished: func(m server.Match) { fmt.Println("finished", m.RoomID) },
		RecordResult: func(ctx context.Context, r server.Result) error {
			if os.Getenv("HANG") != "" {
				fmt.Println("hanging", r.RoomID, r.ID)
				<-ctx.Done()
				return ctx.Err()
			}
			fmt.Println("recorded", r.RoomID, r.ID, len(r.Players), r.Outcome.Winners)
			return nil
		},
	})
}
