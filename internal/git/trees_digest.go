package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Listing is the files of a tree, and a digest of their names, modes and contents.
type Listing struct {
	Paths  []string
	Digest string
}

// List lists a commit or a tree, without the files that are to be left out.
func (t Trees) List(ctx context.Context, tree OID, leaveOut func(path string) bool) (Listing, error) {
	records, err := t.in.Command("ls-tree", "-r", "-z", "--full-tree", string(tree)).Records(ctx)
	if err != nil {
		return Listing{}, err
	}
	var listing Listing
	digest := sha256.New()
	for _, record := range records {
		if _, path, _ := strings.Cut(record, "\t"); !leaveOut(path) {
			listing.Paths = append(listing.Paths, path)
			digest.Write([]byte(record + "\x00"))
		}
	}
	listing.Digest = hex.EncodeToString(digest.Sum(nil))
	return listing, nil
}
