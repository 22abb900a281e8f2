// A module of its own, as yours would be. In a copy, delete go.work, point the
// replace line at Parlor, and run `go mod tidy`.
module example.com/gogame

go 1.26

require github.com/parlor/parlor v0.0.0

replace github.com/parlor/parlor => ../..
