// Package screen finds risky files in commits, trees and working files. Package risky holds the rules.
package screen

import (
	"context"
	"path"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/risky"
)

// Screen looks for risky files among those that are new since a base.
type Screen struct {
	Tree     git.Checkout
	Base     git.OID
	Included []string
}

// Files returns the files that next adds to base and that must not be committed or pushed unasked, in the order
// of their paths. Each side is a tree or a commit. A dependency folder is named once, in place of its files.
func Files(ctx context.Context, tree git.Checkout, base, next git.OID, included []string) ([]risky.Finding, error) {
	changes, err := tree.Trees().Diff(ctx, base, next)
	if err != nil {
		return nil, err
	}
	return Screen{Tree: tree, Base: base, Included: included}.Changes(ctx, changes)
}

// History is Files for every commit after base and up to tip, so it also finds a file that was removed again.
func History(ctx context.Context, tree git.Checkout, base, tip git.OID, included []string) ([]risky.Finding, error) {
	commits, err := tree.Commits().After(ctx, base, tip)
	if err != nil {
		return nil, err
	}
	var all []git.Change
	seen := map[git.Change]bool{}
	for _, commit := range commits {
		changes, err := tree.Trees().Diff(ctx, base, commit)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			if !seen[change] {
				seen[change] = true
				all = append(all, change)
			}
		}
	}
	return Screen{Tree: tree, Base: base, Included: included}.Changes(ctx, all)
}

// Changes judges new files, and links that lead somewhere new, by what git has stored of them.
func (s Screen) Changes(ctx context.Context, changes []git.Change) ([]risky.Finding, error) {
	gone := removalsOf(changes)
	var fresh []git.Change
	var unmoved []string
	for _, change := range changes {
		if change.After.Blob == "" || !change.Created && !change.After.Symlink {
			continue
		}
		fresh = append(fresh, change)
		if _, moved := gone.byContent[change.After.Blob]; !moved {
			unmoved = append(unmoved, change.Path)
		}
	}
	findings, settled := s.folders(ctx, unmoved)
	blobs := s.Tree.Blobs(ctx)
	defer blobs.Close()
	for _, change := range fresh {
		if settled[change.Path] || risky.Covers(s.Included, change.Path) {
			continue
		}
		reason, err := s.newRisk(ctx, blobs, change, gone.originOf(change))
		if err != nil {
			return nil, err
		}
		if reason != "" {
			findings = append(findings, risky.Finding{Path: change.Path, Reason: reason})
		}
	}
	return InOrder(findings), nil
}

// folders returns the new dependency folders that contain any of the paths, and the paths that are in one.
func (s Screen) folders(ctx context.Context, paths []string) (findings []risky.Finding, inside map[string]bool) {
	inside = map[string]bool{}
	isNew := map[string]bool{}
	for name, folder := range risky.Folders(paths) {
		if risky.Covers(s.Included, name) {
			continue
		}
		if _, asked := isNew[folder]; !asked {
			_, tracked, _ := s.Tree.Refs().Resolve(ctx, string(s.Base)+":"+folder)
			isNew[folder] = !tracked
		}
		if isNew[folder] {
			inside[name] = true
			findings = append(findings, risky.Finding{Path: folder, Reason: risky.Dependencies})
		}
	}
	return findings, inside
}

// newRisk returns why a file is refused. It returns "" if origin, the same file in the base, was already risky for that
// reason.
func (s Screen) newRisk(ctx context.Context, blobs *git.Blobs, change, origin git.Change) (risky.Reason, error) {
	file, err := storedFile(blobs, change.Path, change.After)
	if err != nil || risky.Judge(file) == "" {
		return "", err
	}
	file.Filter, err = s.Tree.Config().CleanFilter(ctx, file.Path)
	if err != nil || origin.Before.Blob == "" {
		return risky.Judge(file), err
	}
	before, err := storedFile(blobs, origin.Path, origin.Before)
	if err != nil || risky.Judge(before) == risky.Judge(file) {
		return "", err
	}
	return risky.Judge(file), nil
}

func storedFile(blobs *git.Blobs, name string, entry git.Entry) (risky.File, error) {
	size, content, err := blobs.UpTo(entry.Blob, risky.MaxSize)
	return risky.File{Path: name, Size: size, Content: content, Link: entry.Symlink}, err
}

// removals are the deleted files of a diff, from which a new file may have been moved.
type removals struct {
	byContent map[git.OID]git.Change
	byName    map[string]git.Change
}

func removalsOf(changes []git.Change) removals {
	gone := removals{byContent: map[git.OID]git.Change{}, byName: map[string]git.Change{}}
	for _, change := range changes {
		if change.Deleted {
			gone.byContent[change.Before.Blob] = change
			gone.byName[path.Base(change.Path)] = change
		}
	}
	return gone
}

// originOf returns the change whose Before is the file as the base holds it. It is zero for a file that is all new.
func (r removals) originOf(change git.Change) git.Change {
	if !change.Created {
		return change
	}
	if origin, found := r.byContent[change.After.Blob]; found {
		return origin
	}
	return r.byName[path.Base(change.Path)]
}
