package risky

import (
	"maps"
	"strings"
	"testing"
)

func header(kind string) string { return "-----BEGIN " + kind + "-----" }

func TestJudgeByNameAndContent(t *testing.T) {
	body := strings.Repeat("QUJD", 16)
	key := header("RSA PRIVATE KEY")
	for _, c := range []struct {
		path, content string
		want          Reason
	}{
		{".env", "A=1", Environment},
		{"api/.env.local", "A=1", Environment},
		{".ENV.production", "A=1", Environment},
		{"deploy/prod.env", "A=1", Environment},
		{".env.example", "A=", ""},
		{".env.local.sample", "A=", ""},
		{".env.template", "A=", ""},
		{".env.dist", "A=", ""},
		{"example.env", "A=", ""},
		{"examples/.env", "A=1", Environment},
		{"src/env.js", "process.env", ""},
		{".env.d.ts", "declare const A: string", ""},
		{".environment", "A", ""},

		{"id_rsa", "x", PrivateKey},
		{"keys/id_ed25519_work", "x", PrivateKey},
		{"id_rsa.pub", "ssh-rsa AAAA", ""},
		{"config/master.key", "0123abcd", PrivateKey},
		{"signing.key", header("PGP PUBLIC KEY BLOCK"), ""},
		{"talk.key", "PK\x03\x04", ""},
		{"release.p12", "\x30\x82", PrivateKey},
		{"android/debug.keystore", "\x30\x82", ""},
		{"cert.pem", header("CERTIFICATE") + "\n" + body, ""},
		{"both.pem", header("CERTIFICATE") + "\n" + body + "\n" + key + "\nabc\n", PrivateKey},
		{"notes.txt", header("OPENSSH PRIVATE KEY") + "\r\nabc\r\n", PrivateKey},
		{".env.example", key + "\n" + body, PrivateKey},
		{"values.yaml", "key: |\n  " + key + "\n  " + body, PrivateKey},
		{"settings.py", `KEY = "` + key + `\n` + body + `"`, PrivateKey},
		{"private_key.py", `if text.startswith("` + key + `"):`, ""},
		{"README.md", key + "\n...\n", ""},

		{".npmrc", "//registry.example/:_authToken=made-up-token", Credentials},
		{".npmrc", "//registry.example/:_authToken=${NPM_TOKEN}", ""},
		{".npmrc", "save-exact=true\nalways-auth=true\n# _authToken=made-up-token", ""},
		{".netrc", "machine example.com login me password made-up", Credentials},
		{".pypirc", "[pypi]\npassword = made-up-token", Credentials},
		{".aws/credentials", "aws_secret_access_key = made-up-token", Credentials},
		{".git-credentials", "https://me:made-up@example.com", Credentials},
		{".envrc", "use flake", ""},
		{".envrc", "export API_KEY=made-up-token", Credentials},
		{"account.json", `{"type": "service_account", "private_key": "made-up"}`, Credentials},
		{"account.json", `{"type": "service_account", "private_key": ""}`, ""},
		{"login.go", `password := "made-up"`, ""},
	} {
		if got := Judge(File{Path: c.path, Content: []byte(c.content)}); got != c.want {
			t.Errorf("%s with %q: got %q, want %q", c.path, c.content, got, c.want)
		}
	}
}

func TestJudgeBySizeLinkAndFilter(t *testing.T) {
	link := func(name, target string) File { return File{Path: name, Link: true, Content: []byte(target)} }
	for _, c := range []struct {
		file File
		want Reason
	}{
		{File{Path: "a.bin", Size: MaxSize}, ""},
		{File{Path: "a.bin", Size: MaxSize + 1}, Large},
		{File{Path: ".env", Filter: "git-crypt"}, ""},
		{File{Path: ".env", Filter: "lfs"}, Environment},
		{link("a", "/etc/hosts"), LinkOut},
		{link("a", `C:\Users`), LinkOut},
		{link("a", ".."), LinkOut},
		{link("docs/a", "../src/../../b"), LinkOut},
		{link("docs/a", "../src/b"), ""},
		{link("a", "..b"), ""},
		{link(".env", ".env.example"), ""},
	} {
		if got := Judge(c.file); got != c.want {
			t.Errorf("%s (%q, %d bytes): got %q, want %q", c.file.Path, c.file.Content, c.file.Size, got, c.want)
		}
	}
}

func TestFolders(t *testing.T) {
	want := map[string]string{
		"web/node_modules/a/node_modules/b/index.js": "web/node_modules",
		".venv/bin/python":                           ".venv",
		"tools/pyvenv.cfg":                           "tools",
		"tools/lib/site-packages/a.py":               "tools",
	}
	paths := []string{"my_node_modules/a.js", "docs/node_modules", "vendor/a/a.go", "pyvenv.cfg", "src/venv/a.py"}
	for name := range want {
		paths = append(paths, name)
	}
	if got := Folders(paths); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCovers(t *testing.T) {
	for name, want := range map[string]bool{"keys": true, "keys/a": true, "keys2/a": false, "a/keys": false} {
		if got := Covers([]string{"keys"}, name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
