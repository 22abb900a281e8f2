package socketio

import "iter"

// Members yields the name, still quoted, and the value of each member of an
// argument that is an object. It allocates nothing.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		s := scanner{text: object}
		for more := s.take('{'); more; more = s.take(',') {
			name, err := s.value(0)
			if err != nil || !s.take(':') {
				return
			}
			if value, err := s.value(MaxDepth); err != nil || !yield(name, value) {
				return
			}
		}
	}
}
