package check

import "bytes"

// renamer replaces one folder's path by another's in a stream, however that is cut into pieces.
// The zero value changes nothing.
type renamer struct {
	from, to []byte
	// held is the end of the input so far, which is held back because it may be the start of the path.
	held []byte
}

func newRenamer(from, to string) renamer {
	if from == "" || to == "" || from == to {
		return renamer{}
	}
	return renamer{from: []byte(from), to: []byte(to)}
}

// next takes the next piece of the stream, and returns the renamed bytes that no later input can affect.
func (r *renamer) next(p []byte) []byte {
	if r.from == nil {
		return p
	}
	r.held = append(r.held, p...)
	text := r.held
	settled := max(len(text)-len(r.from)+1, 0)
	if last := bytes.LastIndex(text, r.from); last >= 0 {
		settled = max(settled, last+len(r.from))
	}
	r.held = bytes.Clone(text[settled:])
	return r.whole(text[:settled])
}

// whole renames in a text that is not cut.
func (r *renamer) whole(text []byte) []byte {
	if r.from == nil {
		return text
	}
	return bytes.ReplaceAll(text, r.from, r.to)
}
