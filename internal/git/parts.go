package git

// Refs resolves names, and reads and changes the repository's refs.
type Refs struct{ in Checkout }

// Commits answers questions about history, and writes commits that no branch points at.
type Commits struct{ in Checkout }

// Trees compares, merges and builds trees. No branch, index or working file changes.
type Trees struct{ in Checkout }

// Config reads and changes git's configuration.
type Config struct{ in Checkout }

// Refs returns the refs as this checkout sees them: HEAD is its own.
func (c Checkout) Refs() Refs { return Refs{c} }

// Commits returns the repository's history.
func (c Checkout) Commits() Commits { return Commits{c} }

// Trees returns the repository's trees.
func (c Checkout) Trees() Trees { return Trees{c} }

// Config returns the configuration that applies in this checkout.
func (c Checkout) Config() Config { return Config{c} }
