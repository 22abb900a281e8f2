package wordgrid

import (
	"slices"
	"strconv"

	"github.com/parlor/parlor/internal/jsonappend"
)

// appendJSON spares each word entered up to nine passes of encoding/json;
// BenchmarkViews shows the gain.
func (v view) appendJSON(dst []byte) []byte {
	dst = slices.Grow(dst, 256+20*len(v.Counts)+10*len(v.Words))
	dst = jsonappend.Text(append(dst, `{"phase":`...), string(v.Phase))
	dst = jsonappend.Int(append(dst, `,"round":`...), v.Round)
	dst = jsonappend.ListOrNull(append(dst, `,"board":`...), v.Board, jsonappend.Text)
	dst = jsonappend.ListOrNull(append(dst, `,"words":`...), v.Words, jsonappend.Text)
	dst = jsonappend.ListOrNull(append(dst, `,"counts":`...), v.Counts, jsonappend.Int)
	dst = jsonappend.ListOrNull(append(dst, `,"scores":`...), v.Scores, jsonappend.Int)
	dst = jsonappend.ListOrNull(append(dst, `,"done":`...), v.Done, strconv.AppendBool)
	dst = jsonappend.ListOrNull(append(dst, `,"left":`...), v.Left, strconv.AppendBool)
	dst = jsonappend.ListOrNull(append(dst, `,"results":`...), v.Results, func(dst []byte, list []result) []byte {
		return jsonappend.ListOrNull(dst, list, appendResult)
	})
	dst = jsonappend.ListOrNull(append(dst, `,"missed":`...), v.Missed, jsonappend.Text)
	return append(dst, '}')
}

func appendResult(dst []byte, r result) []byte {
	dst = jsonappend.Text(append(dst, `{"word":`...), r.Word)
	dst = jsonappend.Int(append(dst, `,"points":`...), r.Points)
	dst = jsonappend.Text(append(dst, `,"status":`...), r.Status)
	return append(dst, '}')
}
