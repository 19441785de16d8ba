package terminal

import (
	"os"

	"golang.org/x/term"
)

// Key is what a keystroke asks of a live view.
type Key int

// The keys. Any other is swallowed.
const (
	Quit Key = iota + 1
	Suspend
	Redraw
)

func keyOf(typed byte) Key {
	const ctrl = 0x1f
	return map[byte]Key{
		'q': Quit, 'c' & ctrl: Quit, 'd' & ctrl: Quit, '\\' & ctrl: Quit, 'z' & ctrl: Suspend, 'l' & ctrl: Redraw,
	}[typed]
}

// Keyboard keeps what is typed, and the arrows that a mouse wheel sends, from being echoed over a live view.
type Keyboard struct {
	// Keys is nil where stdin is no terminal, or the process began in the background.
	Keys  <-chan Key
	in    *os.File
	saved *term.State
}

// NewKeyboard takes the keyboard, if there is one to take.
func NewKeyboard(in *os.File) *Keyboard {
	k := &Keyboard{in: in}
	k.Take()
	if k.saved == nil {
		return k
	}
	keys := make(chan Key)
	k.Keys = keys
	go func() {
		typed := make([]byte, 1)
		for {
			if _, err := in.Read(typed); err != nil {
				return
			}
			if key := keyOf(typed[0]); key != 0 {
				keys <- key
			}
		}
	}()
	return k
}

// Take takes the keyboard unless it is held. It reports false while a view that had it is in the background.
func (k *Keyboard) Take() bool {
	if k.saved == nil && inForeground(k.in) {
		k.saved, _ = term.MakeRaw(int(k.in.Fd()))
	}
	return k.saved != nil || k.Keys == nil
}

// Close gives the keyboard back.
func (k *Keyboard) Close() {
	if k.saved != nil {
		_ = term.Restore(int(k.in.Fd()), k.saved)
		k.saved = nil
	}
}

// Suspend gives the keyboard back and stops the job. RedrawSignals tells when it goes on.
func (k *Keyboard) Suspend() {
	k.Close()
	stopJob()
}
