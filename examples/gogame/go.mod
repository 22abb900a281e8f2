// A module of its own, as yours would be. `go mod tidy` adds what Parlor needs.
module example.com/gogame

go 1.26

require github.com/parlor/parlor v0.0.0

replace github.com/parlor/parlor => ../..
