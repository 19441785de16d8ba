package risky

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/lazy"
)

var (
	// templateWords mark a file that shows the shape of a secret one.
	templateWords = []string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema"}
	// harmlessEndings are those of source, documents, public keys and encrypted files.
	harmlessEndings = []string{
		".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".go", ".rb", ".rs", ".php", ".md", ".j2",
		".pub", ".enc", ".encrypted", ".gpg", ".age", ".vault",
	}
	keyStores = []string{".p12", ".pfx", ".jks", ".keystore", ".ppk"}
	// loginFiles are ordinary settings until they hold a login.
	loginFiles = []string{
		".npmrc", ".yarnrc", ".yarnrc.yml", ".pypirc", ".netrc", "_netrc", ".envrc", ".s3cfg", ".boto", ".my.cnf",
		".dockercfg", ".docker/config.json", ".kube/config", "kubeconfig", "auth.json",
		"credentials", "credentials.json", "credentials.toml", "client_secret.json",
		"secrets.json", "secrets.toml", "secrets.yml", "secrets.yaml",
	}
	passwordFiles = []string{".git-credentials", ".pgpass", ".htpasswd", ".vault-token"}
)

const keyHeader = `-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`

var (
	environmentName = lazy.Regexp(`^\.env(?:$|[._~-])|\.env$|\.env\.local$`)
	sshKeyName      = lazy.Regexp(`^id_(?:rsa|dsa|ecdsa|ed25519)(?:$|[._-])`)
	// A header that is followed by a placeholder, as in a manual, starts no key.
	keyAtLineStart = lazy.Regexp(`(?m)^\x{FEFF}?` + keyHeader + `\s*(?:\z|[^\s.…<\[({$])`)
	// Inside a string or a block of YAML, only the key's own text tells it from source that mentions the header.
	embeddedKey    = lazy.Regexp(keyHeader + `(?:\s|\\[rn])+[A-Za-z0-9+/]{60}`)
	serviceAccount = lazy.Regexp(`"type"\s*:\s*"service_account"`)
	accountKey     = lazy.Regexp(`"private_key"\s*:\s*"[^"<$.]`)
	// A value that starts like ${TOKEN} or <token> is filled in elsewhere.
	login = lazy.Regexp(`(?im)^(?:[^#;\n]*[^a-z#;\n])?` +
		`(?:[a-z]*(?:token|password|secret)|auth|(?:api|access|secret)_?key)` +
		`["']?(?:[ \t]*[=:][ \t]*)["']?[\w+/-]{6}`)
	netrcLogin = lazy.Regexp(`(?m)^[^#\n]*\bpassword[ \t]+[^\s$<]`)
	publicKey  = lazy.Regexp(`PUBLIC KEY|BEGIN CERTIFICATE|\A(?:ssh-|ecdsa-)`)
)

// secret judges a file by its content, and by its path in lower case.
func secret(name string, content []byte) Reason {
	base := path.Base(name)
	ending := path.Ext(name)
	switch {
	case holdsKey(content):
		return PrivateKey
	case isTemplate(base) || slices.Contains(harmlessEndings, ending):
		return ""
	case environmentName().MatchString(base):
		return Environment
	case namesKey(base) && !publicKey().Match(content) && !isArchive(content):
		return PrivateKey
	case holdsLogin(name, content):
		return Credentials
	}
	return ""
}

func holdsKey(content []byte) bool {
	return bytes.Contains(content, []byte("PRIVATE KEY")) &&
		(keyAtLineStart().Match(content) || embeddedKey().Match(content))
}

func isTemplate(base string) bool {
	words := strings.FieldsFunc(base, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(templateWords, word) })
}

// namesKey passes Android's debug.keystore, which is the same in every project.
func namesKey(base string) bool {
	ending := path.Ext(base)
	isStore := slices.Contains(keyStores, ending) && base != "debug.keystore"
	return isStore || ending == ".key" || sshKeyName().MatchString(base)
}

// isArchive tells a Keynote presentation from the other files that end in .key.
func isArchive(content []byte) bool { return bytes.HasPrefix(content, []byte("PK\x03\x04")) }

func holdsLogin(name string, content []byte) bool {
	switch {
	case endsInOneOf(name, passwordFiles):
		return len(bytes.TrimSpace(content)) > 0
	case strings.HasSuffix(name, "netrc") && netrcLogin().Match(content):
		return true
	case path.Ext(name) == ".json" && serviceAccount().Match(content) && accountKey().Match(content):
		return true
	}
	return endsInOneOf(name, loginFiles) && login().Match(content)
}
