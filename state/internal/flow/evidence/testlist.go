package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/sets"
)

// MaxNames is how many tests one list of a journal names.
const MaxNames = 50

// TestList is a set of tests that stays short in a journal. Names has at most MaxNames of them, and Rest has the
// TestKey of each of the others.
type TestList struct {
	Names []string `json:"names,omitempty"`
	Rest  []string `json:"rest,omitempty"`
}

// ListOf returns the list of those names, each once.
func ListOf(names ...string) TestList {
	names = sets.Sorted(names, nil)
	shown := min(len(names), MaxNames)
	list := TestList{Names: names[:shown:shown]}
	for _, name := range names[shown:] {
		list.Rest = append(list.Rest, TestKey(name))
	}
	return list
}

// TestKey returns the digest that stands for a name.
func TestKey(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:5])
}

// Len counts the tests.
func (l TestList) Len() int { return len(l.Names) + len(l.Rest) }

// IsZero reports whether there is no test.
func (l TestList) IsZero() bool { return l.Len() == 0 }

// Keys returns the TestKey of every test.
func (l TestList) Keys() map[string]bool {
	keys := make(map[string]bool, l.Len())
	for _, name := range l.Names {
		keys[TestKey(name)] = true
	}
	for _, key := range l.Rest {
		keys[key] = true
	}
	return keys
}

// Shown returns the names, and a last entry that counts those which are not named.
func (l TestList) Shown() []string { return WithMore(l.Names, len(l.Rest)) }

// Without returns the tests that the other list lacks.
func (l TestList) Without(other TestList) TestList {
	if l.IsZero() || other.IsZero() {
		return l
	}
	keys := other.Keys()
	return l.Where(func(key string) bool { return !keys[key] })
}

// Where returns the tests whose TestKey is one to keep.
func (l TestList) Where(keep func(key string) bool) TestList {
	return TestList{
		Names: sets.Without(l.Names, func(name string) bool { return !keep(TestKey(name)) }),
		Rest:  sets.Without(l.Rest, func(key string) bool { return !keep(key) }),
	}
}

// Among returns the tests that the other list has too.
func (l TestList) Among(other TestList) TestList { return l.Without(l.Without(other)) }

// With returns the tests of both lists.
func (l TestList) With(other TestList) TestList {
	other = other.Without(l)
	both := ListOf(slices.Concat(l.Names, other.Names)...)
	both.Rest = slices.Concat(both.Rest, l.Rest, other.Rest)
	return both
}

// WithMore adds an entry that counts the names which are left out, if any are.
func WithMore(names []string, more int) []string {
	if more == 0 {
		return names
	}
	return append(slices.Clip(names), fmt.Sprintf("… and %d more", more))
}
