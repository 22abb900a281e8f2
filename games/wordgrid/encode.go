package wordgrid

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/parlor/parlor/games/internal/fastjson"
)

// appendJSON spares each word entered up to nine passes of encoding/json;
// BenchmarkViews shows the gain. A word is kept only if the dice spell it, so
// it holds nothing but letters.
func (v view) appendJSON(dst []byte) []byte {
	dst = slices.Grow(dst, 256+20*len(v.Counts)+10*len(v.Words))
	dst = fastjson.Letters(append(dst, `{"phase":`...), string(v.Phase))
	dst = fastjson.Int(append(dst, `,"round":`...), v.Round)
	dst = fastjson.List(append(dst, `,"board":`...), v.Board, fastjson.Letters)
	dst = fastjson.List(append(dst, `,"words":`...), v.Words, fastjson.Letters)
	dst = fastjson.List(append(dst, `,"counts":`...), v.Counts, fastjson.Int)
	dst = fastjson.List(append(dst, `,"scores":`...), v.Scores, fastjson.Int)
	dst = fastjson.List(append(dst, `,"done":`...), v.Done, strconv.AppendBool)
	dst = fastjson.List(append(dst, `,"left":`...), v.Left, strconv.AppendBool)
	dst = fastjson.List(append(dst, `,"results":`...), v.Results, func(dst []byte, list []result) []byte {
		text, _ := json.Marshal(list) // plain fields always marshal
		return append(dst, text...)
	})
	dst = fastjson.List(append(dst, `,"missed":`...), v.Missed, fastjson.Letters)
	return append(dst, '}')
}
