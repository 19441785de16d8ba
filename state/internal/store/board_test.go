package store

import (
	"os"
	"testing"
	"time"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

func TestTakingBackAPostKeepsEveryOtherLine(t *testing.T) {
	for _, c := range []struct{ before, since, want string }{
		{"", "", ""},
		{"{}\n", "", "{}\n"},
		{"{}", "", "{}"},
		{"{}", "{\"n\":2}\n", "{}\n{\"n\":2}\n"},
		{"", "{\"n\":2}\n", "{\"n\":2}\n"},
	} {
		r := &repo.Repo{Home: git.Checkout{Root: t.TempDir(), CommonDir: t.TempDir()}}
		tx := &Transaction{Snapshot: &Snapshot{Repo: r, Choice: Choice{Location: plan.Locate("tasks.md")}}, Now: time.Now()}
		file := r.Path(tx.Snapshot.Discoveries())
		if c.before != "" {
			_ = os.WriteFile(file, []byte(c.before), 0o666)
		}
		if err := tx.Post("1", board.Tests{Framework: "go"}); err != nil {
			t.Fatal(err)
		}
		onBoard := tx.writes[len(tx.writes)-1]
		undo, err := onBoard.Perform(r)
		written, _ := os.ReadFile(file)
		if want := onBoard.Preview([]byte(c.before)); err != nil || string(written) != string(want) {
			t.Fatalf("wrote %q, %v; want %q", written, err, want)
		}
		_ = os.WriteFile(file, append(written, c.since...), 0o666)
		if err := undo(); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(file); string(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: left %q, %v", c, got, err)
		}
	}
}
