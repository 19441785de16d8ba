package drive

import "testing"

func TestAnotherPlansArchiveIsNotTakenForThisOne(t *testing.T) {
	for archived, want := range map[string]bool{
		"auth":                 true,
		"2026-01-31-auth":      true,
		"user-auth":            false,
		"2026-01-31-user-auth": false,
		"oauth":                false,
		"2026-01-31-":          false,
	} {
		if got := isArchiveName(archived, "auth"); got != want {
			t.Errorf("isArchiveName(%q, auth) = %v, want %v", archived, got, want)
		}
	}
}
