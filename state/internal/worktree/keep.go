package worktree

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/submodule"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/salvage"
	"github.com/notch/notch/state/internal/store"
)

// These files are in a worktree's own git directory, and are removed with it. If the first is lost, setup's output
// counts as the user's, and is kept.
func setupOutputPath(tree git.Checkout) string { return filepath.Join(tree.GitDir, "notch-setup.json") }

func keptSetsPath(tree git.Checkout) string { return filepath.Join(tree.GitDir, "notch-kept.json") }

// uncommittedFiles lists what no commit of the tree holds: what git ignores, and the untracked among the scratch files.
func uncommittedFiles(ctx context.Context, tree git.Checkout, saved local.State) ([]string, error) {
	names, err := submodule.Outside(ctx, tree)
	for name, then := range saved.Scratch {
		// A name that ends in a slash is a repository that setup cloned.
		if then.Origin == local.CopiedIn || strings.HasSuffix(name, "/") {
			names = append(names, path.Clean(name))
		}
	}
	return names, err
}

// takeInventory lists the files that removing the tree would delete, for recordSetupOutput.
func takeInventory(ctx context.Context, tree git.Checkout, saved local.State) (salvage.Inventory, error) {
	names, err := uncommittedFiles(ctx, tree, saved)
	return salvage.Take(tree.Root, names), err
}

// recordSetupOutput notes the files that have come into the tree since before, as they are now.
func recordSetupOutput(ctx context.Context, tree git.Checkout, saved local.State, before salvage.Inventory) error {
	after, err := takeInventory(ctx, tree, saved)
	if err != nil {
		return err
	}
	earlier := readSetupOutput(tree)
	made := salvage.Made(earlier, before, after)
	if len(made)+len(earlier) == 0 {
		return nil
	}
	return disk.WriteNote(setupOutputPath(tree), made)
}

func readSetupOutput(tree git.Checkout) salvage.Inventory {
	made, _ := disk.ReadNote[salvage.Inventory](setupOutputPath(tree))
	return made
}

// OwnFiles returns those of the tree's files and folders that somebody may have written, and that no commit holds.
func OwnFiles(ctx context.Context, tree git.Checkout, saved local.State) ([]string, error) {
	names, err := uncommittedFiles(ctx, tree, saved)
	if err != nil {
		return nil, err
	}
	unchanged := func(name string) bool {
		then, known := saved.Scratch[name]
		return known && !then.IsEdited(tree.Root, name)
	}
	return salvage.Tree{Root: tree.Root, BySetup: readSetupOutput(tree), Spare: unchanged}.Own(names), nil
}

// keptSet is what one removal of a worktree moved out of it.
type keptSet struct {
	// Folder lies in the folder of kept files.
	Folder string   `json:"folder"`
	Names  []string `json:"names"`
}

// keep moves files out of a worktree that is about to go, to a new folder whose name opens with label. It returns
// notes that name them, and those that a killed removal had moved. After an error the worktree must stay.
func keep(r *repo.Repo, tree git.Checkout, label string, names []string) (notes []string, err error) {
	_, err = moveToKept(r, tree, label, names)
	moved, _ := disk.ReadNote[[]keptSet](keptSetsPath(tree))
	for _, set := range moved {
		if note := set.note(r); note != "" {
			notes = append(notes, note)
		}
	}
	return notes, err
}

func keptLabel(s *store.Snapshot, id plan.ID) string { return filepath.Join(s.Local.Key, string(id)) }

// moveToKept notes the set before it moves anything, so that what a kill has moved is named later.
func moveToKept(r *repo.Repo, tree git.Checkout, label string, names []string) (keptSet, error) {
	if len(names) == 0 {
		return keptSet{}, nil
	}
	set := keptSet{Folder: label + "-" + uuid.NewString()[:8], Names: names}
	earlier, _ := disk.ReadNote[[]keptSet](keptSetsPath(tree))
	if err := disk.WriteNote(keptSetsPath(tree), append(earlier, set)); err != nil {
		return keptSet{}, err
	}
	return set, salvage.Move(tree.Root, r.Private("kept", set.Folder), names)
}

// note names what the set's folder holds. It is empty if that is nothing.
func (k keptSet) note(r *repo.Repo) string {
	folder := r.Private("kept", k.Folder)
	moved := summarize(folder, k.Names)
	if len(moved) == 0 {
		return ""
	}
	const note = "These are in no commit, being ignored or copied in, so they are kept in %s: %s."
	return fmt.Sprintf(note, folder, prose.List(moved, mostKeptNamed))
}

const mostKeptNamed = 20

// summarize returns those of the names that the folder holds, or their top folders where they are too many.
func summarize(folder string, names []string) []string {
	var held, tops []string
	for _, name := range names {
		info, err := os.Lstat(filepath.Join(folder, name))
		if err != nil {
			continue
		}
		if info.IsDir() {
			name += "/"
		}
		held = append(held, name)
		tops = append(tops, strings.SplitAfter(name, "/")[0])
	}
	if len(held) > mostKeptNamed {
		return slices.Compact(tops)
	}
	return held
}
