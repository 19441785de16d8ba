package screen

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/notch/notch/state/internal/risky"
)

// Bulk returns the dependency folders and large files among some working files, and the paths that they account for.
// It reads none of them.
func (s Screen) Bulk(ctx context.Context, names []string) (findings []risky.Finding, inside map[string]bool) {
	findings, inside = s.folders(ctx, names)
	for _, name := range names {
		if inside[name] || risky.Covers(s.Included, name) {
			continue
		}
		info, err := os.Lstat(filepath.Join(s.Tree.Root, name))
		if err != nil || info.Size() <= risky.MaxSize {
			continue
		}
		// A filter, such as that of LFS, may store much less.
		filter, err := s.Tree.Config().CleanFilter(ctx, name)
		if err == nil && filter == "" {
			inside[name] = true
			findings = append(findings, risky.Finding{Path: name, Reason: risky.Large})
		}
	}
	return InOrder(findings), inside
}

// Working judges a few working files, each by itself, without having git store them.
func (s Screen) Working(ctx context.Context, names []string) ([]risky.Finding, error) {
	var findings []risky.Finding
	for _, name := range names {
		file, err := workingFile(s.Tree.Root, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if risky.Judge(file) == "" {
			continue
		}
		file.Filter, err = s.Tree.Config().CleanFilter(ctx, name)
		if err != nil {
			return nil, err
		}
		if reason := risky.Judge(file); reason != "" {
			findings = append(findings, risky.Finding{Path: name, Reason: reason})
		}
	}
	return findings, nil
}

func workingFile(root, name string) (risky.File, error) {
	onDisk := filepath.Join(root, name)
	info, err := os.Lstat(onDisk)
	if err != nil {
		return risky.File{}, err
	}
	file := risky.File{Path: name, Size: info.Size(), Link: info.Mode()&fs.ModeSymlink != 0}
	if file.Link {
		target, err := os.Readlink(onDisk)
		file.Content = []byte(target)
		return file, err
	}
	if info.Mode().IsRegular() && file.Size <= risky.MaxSize {
		file.Content, err = os.ReadFile(onDisk)
	}
	return file, err
}
