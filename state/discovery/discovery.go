// Package discovery holds the commands of a plan's discovery board, where agents leave facts for each other: note,
// discoveries, and search, which reads the implementation logs too.
package discovery

import (
	"iter"
	"time"

	"github.com/notch/notch/state/internal/board"
)

// Discovery is one record of a plan's board. Agents write these too, so any field but Line may be empty.
type Discovery struct {
	Line   int
	Type   Type
	Worker string
	// Vouched says that notch wrote the record from what it saw itself.
	Vouched bool
	// Replaced says that a later record has the same type and key.
	Replaced bool

	raw string
}

// Type says what kind of fact a Discovery holds, such as "risk". Any name is allowed.
type Type string

// Misread is what a reply says of a record that is not UTF-8.
const Misread = "it is not UTF-8 text, so some of its letters are misread; add the record again with `notch note`"

func discoveryOf(r board.Record) Discovery {
	return Discovery{
		Line: r.Line, Type: Type(r.Type), Worker: r.Worker,
		Vouched: r.Vouched, Replaced: r.Replaced, raw: r.JSON(),
	}
}

// DiscoveriesOf converts a board's records. The result is never nil.
func DiscoveriesOf(records []board.Record) []Discovery {
	discoveries := make([]Discovery, len(records))
	for i, record := range records {
		discoveries[i] = discoveryOf(record)
	}
	return discoveries
}

func (d Discovery) record() board.Record { return board.Parse(d.Line, d.raw) }

// JSON returns the record as it was written, on one line.
func (d Discovery) JSON() string { return d.raw }

// MarshalJSON returns the record as it was written.
func (d Discovery) MarshalJSON() ([]byte, error) { return []byte(d.raw), nil }

// Time returns when the record says that it was written, if it does.
func (d Discovery) Time() (time.Time, bool) { return d.record().Time() }

// Facts yields each name in the record's data, with its value in words.
func (d Discovery) Facts() iter.Seq2[string, string] { return d.record().Facts() }

// String returns all that the record says as one line of prose, without control characters.
func (d Discovery) String() string { return d.record().String() }
