package shell

import "testing"

func TestPrefixValueChangesOnlyAssignments(t *testing.T) {
	for line, want := range map[string]string{
		`P=src pytest`:                 `P=hook:src pytest`,
		`export P="a b"; P=$P:c run`:   `export P=hook:"a b"; P=hook:$P:c run`,
		`cd x && env A=1 P=. run`:      `cd x && env A=1 P=hook:. run`,
		`P= run; PP=a run; P+=:b`:      `P= run; PP=a run; P+=:b`,
		`grep " P=src" file # P=other`: `grep " P=src" file # P=other`,
		`P=src run "unclosed`:          `P=src run "unclosed`,
	} {
		if got := PrefixValue(line, "P", "hook:"); got != want {
			t.Errorf("%s became %s, want %s", line, got, want)
		}
	}
}
