package check

// A reader follows the output of one test runner, and adds each account that it finds to the total. It takes only its
// runner's exact layout, indentation included, and wants the lines that the runner prints around a summary, so that
// look-alikes do not count. Lines come without colours, and none is empty.
type reader interface {
	read(line string, total *tally)
}

// An unfinishedReader can also tell that its runner began and never said how it ended.
type unfinishedReader interface {
	unaccounted() bool
}

// newReaders returns a reader for each runner that notch knows, for a command that runs in dir.
//
// To add a runner, write its reader in a file count_NAME.go and list it here. Put real output in testdata/NAME, and
// say in count_test.go what each file counts as. failing.go has the lines by which runners name a failed test.
func newReaders(dir string) stream {
	return stream{&goText{}, &goJSON{}, &cargo{}, &jest{}, &node{dir: dir}, &pytest{}, &unittest{}}
}

// A stream shows every reader the lines of commands that run one after another.
type stream []reader

func (s stream) read(line string, total *tally) {
	for _, r := range s {
		r.read(line, total)
	}
}

func (s stream) unaccounted() bool {
	for _, r := range s {
		if runner, ok := r.(unfinishedReader); ok && runner.unaccounted() {
			return true
		}
	}
	return false
}
