// Package risky owns the rules for which new files are never committed or pushed unasked. It reads nothing itself.
package risky

import (
	"path"
	"slices"
	"strings"
)

// MaxSize is the size of the largest file that passes.
const MaxSize = 10 << 20

// Reason completes a sentence that opens with the name of a file. It is empty for a file that passes.
type Reason string

// The reasons for which a file is refused.
const (
	Environment  Reason = "looks like a file of secrets"
	PrivateKey   Reason = "looks like a private key"
	Credentials  Reason = "holds credentials"
	Large        Reason = "is over 10 MiB"
	Dependencies Reason = "is a folder of dependencies"
	LinkOut      Reason = "is a link out of the repository"
)

// Finding is a file, or a whole dependency folder, that is refused.
type Finding struct {
	Path   string
	Reason Reason
}

func (f Finding) String() string { return f.Path + " " + string(f.Reason) }

// File is a file as a commit would hold it.
type File struct {
	Path string // from the root of the repository, with slashes
	Size int64
	// Content is the target of a link. A file over MaxSize needs none.
	Content []byte
	Link    bool
	// Filter names the clean filter that git puts the file through, if one is set up.
	Filter string
}

// Judge returns why the file is refused, its folder aside.
func Judge(file File) Reason {
	switch {
	case file.Link && leadsOut(file.Path, string(file.Content)):
		return LinkOut
	case file.Link:
		return ""
	case file.Size > MaxSize:
		return Large
	case encrypts(file.Filter):
		return ""
	}
	return secret(strings.ToLower(file.Path), file.Content)
}

func leadsOut(link, target string) bool {
	target = strings.ReplaceAll(target, `\`, "/")
	onDrive := len(target) > 2 && target[1:3] == ":/"
	reached := path.Join(path.Dir(link), target)
	return path.IsAbs(target) || onDrive || reached == ".." || strings.HasPrefix(reached, "../")
}

// encrypts knows the filters of git-crypt, transcrypt, git-agecrypt and sops.
func encrypts(filter string) bool {
	return strings.Contains(filter, "crypt") || strings.Contains(filter, "sops")
}

// Covers reports whether the path is one of those given, or lies in one.
func Covers(given []string, name string) bool {
	return slices.ContainsFunc(given, func(folder string) bool {
		return name == folder || strings.HasPrefix(name, folder+"/")
	})
}
