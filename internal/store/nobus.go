package store

import "context"

// NoBus is the [Bus] of a node that has no others to reach. It delivers nothing.
var NoBus Bus = noBus{}

type noBus struct{}

func (noBus) Listen(func(Message))                          {}
func (noBus) Subscribe(context.Context, string) error       { return nil }
func (noBus) Unsubscribe(string)                            {}
func (noBus) Publish(context.Context, string, []byte) error { return nil }
