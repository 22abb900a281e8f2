// Package types carries Parlor's TypeScript declarations into the binary, so
// that `parlor game new` can write them beside a new game.
package types

import "embed"

// Files holds game.d.ts, for rules, and parlor.d.ts, for pages and clients.
//
//go:embed game.d.ts parlor.d.ts
var Files embed.FS
