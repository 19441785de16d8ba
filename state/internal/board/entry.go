package board

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/internal/charset"
)

// Entry is a record to be written.
type Entry struct {
	Worker  string          `json:"worker"`
	Type    Type            `json:"type"`
	Data    json.RawMessage `json:"data"`
	Task    string          `json:"task,omitempty"`
	Vouched bool            `json:"vouched,omitempty"`
}

// Record stamps the entry, and gives it an ID so that no merge takes two equal
// notes for one. Data must be a JSON object, and the whole must fit [ndjson.MaxRecord].
func (e Entry) Record(now time.Time) (Record, error) {
	var err error
	e.Data, err = requireObject(e.Data)
	if err != nil {
		return Record{}, err
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(struct {
		Time string `json:"ts"`
		Entry
		ID string `json:"id"`
	}{now.UTC().Format("2006-01-02T15:04:05.000Z"), e, strings.ToLower(rand.Text()[:16])})
	raw := bytes.TrimSpace(line.Bytes())
	switch {
	case err != nil:
		return Record{}, err
	case len(raw) > ndjson.MaxRecord:
		return Record{}, ndjson.ErrTooLarge
	case !json.Valid(raw):
		return Record{}, errors.New("the data is nested too deeply")
	}
	return Parse(0, string(raw)), nil
}

func requireObject(data []byte) ([]byte, error) {
	if len(data) > ndjson.MaxRecord {
		return nil, ndjson.ErrTooLarge
	}
	data, err := charset.Decode(data)
	if err != nil {
		return nil, errors.New("the data is not UTF-8 text")
	}
	data = bytes.TrimSpace(data)
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("the data is not JSON: %w", err)
	}
	if data[0] != '{' {
		return nil, errors.New("the data must be a JSON object")
	}
	return data, nil
}
