package markdown

import (
	"strings"

	"github.com/notch/notch/state/internal/lex"
)

// maxUnclosed bounds the number of failed searches for a closing mark, since each may scan to the end of the file. Once
// it is reached, further opening marks are plain text.
const maxUnclosed = 16

// Recovery says where a fence that lacks its closing line ends.
type Recovery interface {
	// Visit is told of each line outside code and comments, in order.
	Visit(line int)
	// Resumes reports whether a line continues what came before the fence.
	Resumes(line int) bool
}

// scanner finds the lines that lie in code fences and comments.
type scanner struct {
	*Document
	recovery Recovery // set only once the fences are known not to pair up
	regions  []region
	fences   []int // the lines of unclosed fences
	comments []int // the lines of unclosed comments
}

// region is a fence or comment, from its opening line through its closing one.
type region struct {
	from, to    int
	first, rest Kind
}

// HideCode gives the lines of code fences and comments their kinds, and returns the
// opening lines of those that are never closed. recovery may be nil.
func (doc *Document) HideCode(recovery Recovery) (fences, comments []int) {
	if !strings.Contains(doc.Text, "```") && !strings.Contains(doc.Text, "~~~") &&
		!strings.Contains(doc.Text, CommentOpen) {
		return nil, nil
	}
	s := scanner{Document: doc}
	s.scan()
	if len(s.fences) > 0 && recovery != nil {
		s = scanner{Document: doc, recovery: recovery}
		s.scan()
	}
	for _, r := range s.regions {
		doc.SetKind(r.from, r.to, r.rest)
		doc.Lines[r.from].Kind = r.first
	}
	return s.fences, s.comments
}

func (s *scanner) scan() {
	for i := 0; i < len(s.Lines); i++ {
		if kind := s.Kind(i); kind == BlankLine || kind == CodeLine {
			continue
		}
		if s.recovery != nil {
			s.recovery.Visit(i)
		}
		if f, ok := s.FenceAt(i); ok {
			i = s.hideFence(i, f)
		} else if strings.Contains(s.Line(i), CommentOpen) {
			i = s.hideComment(i)
		}
	}
}

// Fence is the line that opens or closes a code fence.
type Fence struct {
	marker string // the backticks or tildes
	Info   string // what follows them, such as a language
	indent int
}

// StartsFence reports whether text begins with the marker of a code fence.
func StartsFence(text string) bool {
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

// FenceAt reads line i as the opening or closing line of a fence.
func (doc *Document) FenceAt(i int) (Fence, bool) {
	body := lex.TrimLeft(doc.Line(i))
	text, _ := CutBullet(body)
	if !StartsFence(text) {
		return Fence{}, false
	}
	info := strings.TrimLeft(text, text[:1])
	f := Fence{text[:len(text)-len(info)], strings.TrimSpace(info), int(doc.Lines[i].Indent) + len(body) - len(text)}
	return f, !strings.Contains(info, text[:1])
}

// hideFence hides the fence that opens at line at, and returns its last line. Authors often nest fences of the same
// length, so a fence line with a language always counts as an opening one.
func (s *scanner) hideFence(at int, outer Fence) int {
	if len(s.fences) == maxUnclosed {
		return at
	}
	end := at // until depth is 0, where CommonMark would close it
	depth := 1
	for i := at + 1; i < len(s.Lines) && depth > 0; i++ {
		if s.recovery != nil && s.recovery.Resumes(i) {
			break
		}
		f, ok := s.FenceAt(i)
		switch {
		case !ok || !strings.HasPrefix(f.marker, outer.marker) || s.recovery == nil && f.indent >= outer.indent+4:
		case f.Info != "":
			depth++
		default:
			depth--
			if depth == 0 || end == at {
				end = i
			}
		}
	}
	if depth > 0 {
		s.fences = append(s.fences, at)
	}
	if end > at {
		s.regions = append(s.regions, region{at, end + 1, FenceLine, CodeLine})
	}
	return end
}

// hideComment hides a comment that opens on line at, and returns its last line.
// Comments nest, so that writing a BLOCKED comment never closes an earlier one.
// One that opens in the middle of a line ends with its paragraph or is just text.
func (s *scanner) hideComment(at int) int {
	body := s.Body(at)
	first := s.Kind(at)
	block := strings.HasPrefix(body, CommentOpen)
	opening := IndexOutsideCode(body, CommentOpen)
	if opening < 0 {
		return at
	}
	end := at
	depth := commentDepth(0, body[opening:])
	if depth > 0 && len(s.comments) == maxUnclosed {
		return at
	}
	for depth > 0 {
		end++
		if end == len(s.Lines) || !block && s.Kind(end) == BlankLine {
			s.comments = append(s.comments, at)
			return at
		}
		depth = commentDepth(depth, s.Line(end))
	}
	if block && (end > at || strings.HasSuffix(body, CommentClose)) {
		first = commentLine
	}
	s.regions = append(s.regions, region{at, end + 1, first, commentRest})
	return end
}

// commentDepth returns how many comments are open after text, given how many were before.
func commentDepth(depth int, text string) int {
	for i := 0; i < len(text); i++ {
		switch {
		case depth == 0 && text[i] == '`':
			i += SkipCode(text[i:]) - 1
		case strings.HasPrefix(text[i:], CommentOpen):
			depth++
		case depth > 0 && strings.HasPrefix(text[i:], CommentClose):
			depth--
		}
	}
	return depth
}

// OpensFence reports whether there is a line i, and it opens a fence.
func (doc *Document) OpensFence(i int) bool {
	return i < len(doc.Lines) && doc.Kind(i) == FenceLine
}

// FenceEnd returns the closing line of the fence that opens on line at.
func (doc *Document) FenceEnd(at int) int {
	end := at + 1
	for end+1 < len(doc.Lines) && doc.Kind(end+1) == CodeLine {
		end++
	}
	return end
}

// FenceText returns what the fence that opens on line at holds, less the fence's indent.
func (doc *Document) FenceText(at int) string {
	f, _ := doc.FenceAt(at)
	return doc.Join(at+1, doc.FenceEnd(at), f.indent)
}

// WithoutFrontMatter returns what follows the lines between two "---" lines at the top of a text with LF line ends.
func WithoutFrontMatter(text string) string {
	if first, rest, _ := strings.Cut(text, "\n"); strings.TrimSpace(first) == "---" {
		if _, body, closed := strings.Cut("\n"+rest+"\n", "\n---\n"); closed {
			return strings.TrimSuffix(body, "\n")
		}
	}
	return text
}
