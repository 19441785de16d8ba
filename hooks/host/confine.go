package host

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/hooks/host/internal/intent"
	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

// Confinement keeps an agent of `notch run` to its own files. The zero value lets it change any.
type Confinement struct {
	// Tree is the folder that it works in, and ResultFile the one file that it may write elsewhere.
	Tree, ResultFile string
}

// refusal returns why the intent may not be carried out, or nil.
func (c Confinement) refusal(i intent.Intent) *state.Error {
	if c.Tree == "" || i.Refusal != nil || c.holds(i) {
		return nil //nolint:nilerr // an intent that is refused anyway needs no second reason
	}
	return &state.Error{
		Exit: state.ExitRefused, Code: errcode.OutsideTree,
		Message: "this may change a file outside " + c.Tree + ", and you may change only those inside it",
		Fix:     "name the file by its path from that folder, with no variable; or leave it alone",
	}
}

func (c Confinement) holds(i intent.Intent) bool {
	if strings.Trim(i.Typed, "${}") == "NOTCH_RESULT" || isStream(i) {
		return true
	}
	if !disk.Exists(i.Path) && i.MayBeScript {
		return true
	}
	if strings.IndexAny(i.Typed, "$~`") == 0 {
		return false
	}
	path := realPath(i.Path)
	if i.Unlinks {
		path = filepath.Join(realPath(filepath.Dir(i.Path)), filepath.Base(i.Path))
	}
	_, inside := disk.Within(realPath(c.Tree), path)
	return inside || path == realPath(c.ResultFile)
}

func isStream(i intent.Intent) bool {
	return !i.Unlinks && slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, i.Path)
}
