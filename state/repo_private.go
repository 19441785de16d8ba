package state

import (
	"encoding/json"
	"os"
)

// readNote takes a note that cannot be read for one that was deleted.
func readNote[T any](path string) (note T, found bool) {
	data, err := os.ReadFile(path)
	return note, err == nil && json.Unmarshal(data, &note) == nil
}

func writeNote[T any](path string, note T) error {
	data, err := json.Marshal(note)
	if err != nil {
		return err
	}
	return replaceFile(path, data)
}
