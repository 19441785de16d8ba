package state

import "github.com/notch/notch/state/internal/repo"

// Options say where, on which plan and as whom a command runs.
type Options = repo.Options

// Repo is a folder with plans, as seen from one working directory. It is safe for concurrent use.
type Repo struct {
	// Core is what the packages of the other commands take. It is not a promised API.
	// Those packages lie beside this one because the command line may not import state/internal.
	Core *repo.Repo
}

// Open finds the repository and reads its notch.toml. Outside a git repository only Next works.
func Open(options Options) (*Repo, error) {
	core, err := repo.Open(options)
	if err != nil {
		return nil, err
	}
	return &Repo{Core: core}, nil
}
