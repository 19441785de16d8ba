package state

import (
	"encoding/json"
	"os"
)

// readPrivate reads one of notch's notes under the git directory. It takes one that cannot be read for one that was deleted.
func readPrivate[T any](path string) (note T, found bool) {
	data, err := os.ReadFile(path)
	return note, err == nil && json.Unmarshal(data, &note) == nil
}

func writePrivate[T any](path string, note T) error {
	data, err := json.Marshal(note)
	if err != nil {
		return err
	}
	return replaceFile(path, data)
}
