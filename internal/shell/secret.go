package shell

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Masked is the text that replaces a secret.
const Masked = "***"

// Mask returns a script with Masked in place of each password in a URL or a well-known client's option, and of each
// value of a variable or flag whose name says password, token, secret or key. Masking twice changes nothing more.
func Mask(script string) string {
	hidden := make([]bool, len(script))
	for _, secret := range secretsIn(verbatim(script), 0) {
		for _, from := range secret.from {
			for i := from.start; i < from.end; i++ {
				hidden[i] = true
			}
		}
	}
	var masked strings.Builder
	for i := range len(script) {
		switch {
		case !hidden[i]:
			masked.WriteByte(script[i])
		case i == 0 || !hidden[i-1]:
			masked.WriteString(Masked)
		}
	}
	return masked.String()
}

// Secrets are the values that Mask hides, as programs receive them.
type Secrets []string

// SecretsOf returns the secrets in the scripts, the longest first.
func SecretsOf(scripts ...string) Secrets {
	var values Secrets
	for _, script := range scripts {
		for _, secret := range secretsIn(verbatim(script), 0) {
			values = append(values, strings.Split(secret.value, expansion)...)
			// go test writes the spaces of a subtest's name as underscores.
			values = append(values, strings.ReplaceAll(secret.value, " ", "_"))
		}
	}
	values = slices.DeleteFunc(values, func(value string) bool { return len(value) < shortestEchoed })
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(values)
}

const (
	// shortestEchoed keeps USE_KEY=1 from hiding every 1 that a program prints.
	shortestEchoed = 3
	// shortestInsideWord keeps the password "test" from hiding a part of test_login.
	shortestInsideWord = 6
)

// Hide returns what a program printed, with Masked wherever it echoes one of the secrets.
func (s Secrets) Hide(output string) string {
	for _, secret := range s {
		if len(secret) >= shortestInsideWord {
			output = strings.ReplaceAll(output, secret, Masked)
		} else {
			output = hideWholeWord(output, secret)
		}
	}
	return output
}

func hideWholeWord(output, secret string) string {
	var hidden strings.Builder
	for i := 0; i < len(output); {
		if strings.HasPrefix(output[i:], secret) && !inWord(output, i-1) && !inWord(output, i+len(secret)) {
			hidden.WriteString(Masked)
			i += len(secret)
		} else {
			hidden.WriteByte(output[i])
			i++
		}
	}
	return hidden.String()
}

func inWord(s string, i int) bool {
	if i < 0 || i >= len(s) {
		return false
	}
	c := s[i]
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// deepest bounds the reading of scripts inside scripts.
const deepest = 8

// secretsIn returns the secrets of a script, and of the scripts that its words hold.
func secretsIn(script text, depth int) []text {
	if depth > deepest {
		return nil
	}
	var secrets []text
	for _, words := range wordLists(script) {
		before := ""
		var login *regexp.Regexp // that of the last client named, which may follow a wrapper such as docker exec
		for _, word := range words {
			secrets = append(secrets, secretsInWord(word, before, depth)...)
			if login != nil {
				secrets = append(secrets, loginSecrets(login, word, before)...)
			}
			if pattern, ok := secretPatterns().logins[path.Base(word.value)]; ok {
				login = pattern
			}
			before = word.value
		}
	}
	return secrets
}

// loginSecrets returns the password in a word, if the client takes one there.
func loginSecrets(login *regexp.Regexp, w word, before string) []text {
	at := login.FindStringSubmatchIndex(before + "\x00" + w.value)
	if at == nil || at[2] <= len(before) {
		return nil
	}
	return []text{w.slice(at[2]-len(before)-1, len(w.value))}
}

func secretsInWord(w word, before string, depth int) []text {
	p := secretPatterns()
	if p.flag.MatchString(before) && namesSecret(before) && !p.plainFlag.MatchString(w.value) {
		return []text{w.text}
	}
	if w.quoted && p.scriptFollows.MatchString(before) {
		return append(embeddedSecrets(w.text), secretsIn(w.text, depth+1)...)
	}
	if setting := p.setting.FindStringSubmatch(w.value); setting != nil {
		value := w.slice(len(setting[0]), len(w.value))
		if setting[1] != "PWD" && namesSecret(setting[1]) {
			return []text{value}
		}
		return append(embeddedSecrets(w.text), secretsIn(value, depth+1)...)
	}
	if strings.ContainsAny(w.value, " \t\n") {
		return append(embeddedSecrets(w.text), secretsIn(w.text, depth+1)...)
	}
	return embeddedSecrets(w.text)
}

// embeddedSecrets returns the secrets that are only a part of a word, as in a URL or a connection string.
func embeddedSecrets(t text) []text {
	var secrets []text
	for _, pattern := range secretPatterns().passwords {
		for _, at := range pattern.FindAllStringSubmatchIndex(t.value, -1) {
			secrets = append(secrets, t.slice(at[2], at[3]))
		}
	}
	for _, pattern := range secretPatterns().pairs {
		for _, at := range pattern.FindAllStringSubmatchIndex(t.value, -1) {
			if namesSecret(t.value[at[2]:at[3]]) {
				secrets = append(secrets, t.slice(at[4], at[5]))
			}
		}
	}
	return secrets
}

// namesSecret reports whether the name of a variable or a flag says that its value is a secret.
func namesSecret(name string) bool {
	p := secretPatterns()
	name = p.property.ReplaceAllString(name, "$1 $2")
	name = p.hump.ReplaceAllString(name, "$1 $2")
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	spaced := p.plainWord.ReplaceAllString(strings.Join(words, " "), "word")
	return p.secretName.MatchString(spaced) && !p.harmlessName.MatchString(spaced)
}

type patterns struct {
	flag, plainFlag, scriptFollows, setting *regexp.Regexp
	// property and hump find where the words of a name meet, in -Dkey and in apiKey.
	property, hump *regexp.Regexp
	// These three read a name as lower-case words with spaces between them. A plain word only looks like a secret's.
	secretName, harmlessName, plainWord *regexp.Regexp
	// logins holds, by client, the option that takes a password. Each reads two words with a NUL between them.
	logins map[string]*regexp.Regexp
	// The one group of each of passwords is a secret. The two of each of pairs are a name and its value.
	passwords, pairs []*regexp.Regexp
}

var secretPatterns = sync.OnceValue(func() patterns {
	re := regexp.MustCompile
	attached := re(`\x00-p(.+)`)
	separate := re(`^-p\x00([^-].*)`)
	return patterns{
		flag:          re(`^--?\w[\w.-]*$`),
		plainFlag:     re(`^--?([a-zA-Z]|[a-z-]*)(=|$)`),
		scriptFollows: re(`^(-[a-z]*c|--command|eval)$`),
		setting:       re(`^([\w.:/@-]+)\+?=`),
		property:      re(`^(-[DP])(\w)`),
		hump:          re(`([a-z])([A-Z])`),
		secretName: re(`password|passwd|passphrase|secret|(token|credential|key)s?(value|string|data)?\b|` +
			`\b(ssh|db|pg)?pass$|pwd$|^authorization$`),
		harmlessName: re(`^no |( |secrets?)(file|path|dir|stdin)$|^oldpwd$`),
		plainWord:    re(`\b((mon|don|tur|hoc|joc|whis|hot|turn|sort|foreign)keys?|secretar\w+)\b`),
		logins: map[string]*regexp.Regexp{
			"curl": re(`(?:^(?:-[a-zA-Z]*[uU]|--(?:proxy-)?user)\x00|\x00(?:-[fksvLS]*[uU]|--(?:proxy-)?user=))` +
				`[^:]*:(.+)`),
			"mysql": attached, "mysqldump": attached, "mysqladmin": attached,
			"mariadb": attached, "mariadb-dump": attached, "mariadb-admin": attached,
			"sshpass": separate, "mongosh": separate,
			"redis-cli": re(`^-a\x00(.+)`),
		},
		passwords: []*regexp.Regexp{
			re(`://[^\s/:]*:([^\s/]+)@`),
			// A password may hold a slash, unless what comes before that is a port.
			re(`://[^\s/:@\[]*:(\d*[^\s\d/?,@` + expansion + `][^\s@]*)@`),
			// A token may stand where the user's name does.
			re(`https?://([\w-]{20,})(?::[^\s/]*)?@`),
			re(`https?://([^\s/:@]+):(?:x-oauth-basic)?@`),
			re(`\w:([^\s/]+)@(?:tcp|unix)\(`),
		},
		pairs: []*regexp.Regexp{
			re(`[?&;,(] ?([\w.-]+)=([^\s&;'"$][^\s&;'"]*)`),
			re(`([\w.-]+)["']? ?[:=] ?"([^"$][^"]*)"`),
			re(`([\w.-]+)["']? ?[:=] ?'([^']+)'`),
			re(`^([\w-]+): (?:Bearer |Basic )?(.+)`),
		},
	}
})
