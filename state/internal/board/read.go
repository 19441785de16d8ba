package board

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/ndjson"
)

// Board is all that a board's file holds, in the order of its lines.
type Board struct {
	Records []Record
	Damage  []Damage
	// Misread numbers the lines that hold a record, and also bytes that are not UTF-8. Those are shown as U+FFFD.
	Misread []int
}

// Damage is a line that holds no record.
type Damage struct {
	Line    int
	Problem string
}

// Read returns every record, and marks those that a later one replaces. The order
// of lines decides that, never the clock. The error is a failed read.
func Read(from io.Reader) (*Board, error) {
	b := &Board{}
	type numbered struct {
		line int
		raw  string
	}
	var found []numbered
	for line, err := range ndjson.Lines(from) {
		if err != nil {
			return nil, err
		}
		objects, err := objectsOn(line)
		if err != nil {
			b.Damage = append(b.Damage, Damage{line.Number, err.Error()})
		}
		if len(objects) > 0 && !utf8.Valid(line.Data) {
			b.Misread = append(b.Misread, line.Number)
		}
		for _, raw := range objects {
			found = append(found, numbered{line.Number, raw})
		}
	}
	// Records are parsed once their number is known, so that neither the slice nor the map has to grow.
	b.Records = make([]Record, len(found))
	later := make(map[string]bool, len(found))
	for i, object := range slices.Backward(found) {
		b.Records[i] = Parse(object.line, object.raw)
		if identity := b.Records[i].Identity(); identity != "" {
			b.Records[i].Replaced = later[identity]
			later[identity] = true
		}
	}
	return b, nil
}

// objectsOn returns the objects that a line begins with, and what is wrong with the rest.
// There are two when `echo >>` has added to a file that had no final newline.
func objectsOn(line ndjson.Line) ([]string, error) {
	if line.Err != nil {
		return nil, line.Err
	}
	text := string(bytes.TrimSpace(line.Data))
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\ufffd")
	}
	// gjson is several times quicker, but has no limit on nesting; a short line cannot reach that of encoding/json.
	const short = 20000
	if text[0] == '{' && len(text) < short && gjson.Valid(text) {
		return []string{text}, nil
	}
	if strings.Contains(text, "\x00") {
		return nil, errors.New("it is not UTF-8 text; the >> of Windows PowerShell writes UTF-16")
	}
	var objects []string
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var value json.RawMessage
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return objects, errors.New("it is not JSON: " + err.Error())
		case value[0] != '{':
			return objects, errors.New("it is not a JSON object")
		}
		objects = append(objects, string(value))
	}
}
