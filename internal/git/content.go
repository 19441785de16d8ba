package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// UpTo returns the size of a blob, and its content unless it is larger than most.
func (b *Blobs) UpTo(blob OID, most int64) (size int64, content []byte, err error) {
	header, err := b.Ask(string(blob) + "\x00")
	if err != nil {
		return 0, nil, fmt.Errorf("read %s from git: %w", blob, err)
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return 0, nil, fmt.Errorf("read %s from git: it answered %q", blob, header)
	}
	size, err = strconv.ParseInt(fields[2], 10, 64)
	if err != nil || size > most {
		b.Skip()
		return size, nil, err
	}
	content, err = b.Content(size)
	return size, content, err
}

// CleanFilter returns the name of the filter that git puts a file through when it is added, or "".
// A filter that .gitattributes names and the configuration lacks does nothing, so it is none.
func (g Config) CleanFilter(ctx context.Context, path string) (string, error) {
	records, err := g.in.Command("check-attr", "-z", "filter", "--", path).Records(ctx)
	if err != nil || len(records) != 3 {
		return "", err
	}
	name := records[2]
	if name == "unspecified" || name == "unset" {
		return "", nil
	}
	for _, key := range []string{"clean", "process"} {
		command, err := g.Get(ctx, "filter."+name+"."+key)
		if err != nil || command != "" {
			return name, err
		}
	}
	return "", nil
}
