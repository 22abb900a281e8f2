package rooms

import (
	"errors"
	"fmt"
)

// A Code names the kind of a refusal. Clients rely on these strings.
type Code string

// The codes of an [Error]. A refusal changes nothing, except that after
// Unavailable the change may have been stored.
const (
	BadRequest    Code = "bad_request"
	UnknownGame   Code = "unknown_game"
	RoomExists    Code = "room_exists"
	RoomNotFound  Code = "room_not_found"
	RoomFull      Code = "room_full"
	WrongPassword Code = "wrong_password"
	NotInRoom     Code = "not_in_room"
	NotHost       Code = "not_host"
	NotPlaying    Code = "not_playing"
	NotYourTurn   Code = "not_your_turn"
	IllegalMove   Code = "illegal_move"
	WrongState    Code = "wrong_state"
	RateLimited   Code = "rate_limited"
	GameFailed    Code = "game_failed"
	Unavailable   Code = "unavailable"
)

// An Error is a refusal, worded for the player who is refused.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`

	cause error // for the log alone
}

// Refuse returns an [*Error].
func Refuse(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// Refusal returns err as a client may see it, or nil if err is nil. An error
// that is no [*Error] shows as Unavailable, without its text.
func Refusal(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok || err == nil {
		return e
	}
	return &Error{Code: Unavailable, Message: "The server cannot reach its storage; try again shortly", cause: err}
}

func is(err error, code Code) bool { return err != nil && Refusal(err).Code == code }

// gameFailed hides the cause from the player: it could quote a secret.
func gameFailed(cause error) error {
	if is(cause, GameFailed) {
		return cause
	}
	return &Error{Code: GameFailed, Message: "The game's rules failed; nothing was changed", cause: cause}
}

var (
	errNoRoom     = Refuse(RoomNotFound, "There is no room with that id")
	errRoomExists = Refuse(RoomExists, "That room id is already in use")
	errNotInRoom  = Refuse(NotInRoom, "You are not in this room")
	errNotSeated  = Refuse(NotInRoom, "You have no seat in this room")
	errPassword   = Refuse(WrongPassword, "That is not this room's password")
	errNoLobby    = Refuse(WrongState, "This server has no public lobby")
)

// unavailable turns a store's failure into a refusal, and logs it now and then.
func (s *Service) unavailable(err error) error {
	if s.ctx.Err() == nil && s.quotas.mayLog() {
		s.log.Error("the store failed", "error", err)
	}
	return Refusal(err)
}
