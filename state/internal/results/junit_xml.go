package results

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// newXMLDecoder reads XML as runners write it, with whatever bytes their tests printed.
func newXMLDecoder(r io.Reader) *xml.Decoder {
	raw := bufio.NewReader(r)
	declaration, _ := raw.Peek(100)
	text := unicode.UTF8.NewDecoder()
	if bytes.Contains(bytes.ToUpper(declaration), []byte("ISO-8859-1")) {
		text = charmap.ISO8859_1.NewDecoder()
	}
	decoder := xml.NewDecoder(withoutControls{bufio.NewReader(transform.NewReader(raw, unicode.BOMOverride(text)))})
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return decoder
}

// withoutControls drops the control characters that XML forbids, such as those of colours, also where they are
// written as references. The decoder reads through ReadByte alone.
type withoutControls struct{ *bufio.Reader }

func (r withoutControls) ReadByte() (byte, error) {
	for {
		b, err := r.Reader.ReadByte()
		if err != nil || !isForbidden(uint64(b)) && (b != '&' || !r.skipForbiddenReference()) {
			return b, err
		}
	}
}

// skipForbiddenReference is called after an ampersand.
func (r withoutControls) skipForbiddenReference() bool {
	ahead, _ := r.Peek(len("#x001B;"))
	reference, _, closed := strings.Cut(string(ahead), ";")
	digits, isNumber := strings.CutPrefix(reference, "#")
	base := 10
	if hex, isHex := strings.CutPrefix(digits, "x"); isHex {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(digits, base, 32)
	if !closed || !isNumber || err != nil || !isForbidden(code) {
		return false
	}
	_, _ = r.Discard(len(reference) + 1)
	return true
}

func isForbidden(code uint64) bool { return code < ' ' && code != '\n' && code != '\r' && code != '\t' }
