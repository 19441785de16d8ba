package discovery

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/search"
	"github.com/notch/notch/state/internal/store/lookup"
)

// SearchRequest holds the words that a hit must all have.
type SearchRequest struct{ Words []string }

// SearchResult holds the logs and discoveries that hold every word of a search, the best first.
type SearchResult struct {
	reply.Reply
	// Searched counts the logs that were read, and Records the discoveries.
	Searched int   `json:"searched"`
	Records  int   `json:"records"`
	Hits     []Hit `json:"hits"`
}

// Hit is one log or discovery that matches.
type Hit struct {
	File string `json:"file"`
	// Line is set for a discovery alone, and Replaced when a later record has taken its place.
	Line     int          `json:"line,omitempty"`
	Replaced bool         `json:"replaced,omitempty"`
	Task     reply.TaskID `json:"task"`
	Summary  string       `json:"summary"`
	Lines    []HitLine    `json:"lines"`
}

// HitLine is a line that holds a word of the search.
type HitLine struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Search looks through the implementation logs, hand-written ones too, and the discovery boards:
// those of the plan that was named, or else of every plan and of the archives.
func Search(r *repo.Repo, request SearchRequest) (*SearchResult, error) {
	blank := func(word string) bool { return strings.TrimSpace(word) == "" }
	words := slices.DeleteFunc(slices.Clone(request.Words), blank)
	if len(words) == 0 {
		refusal := fault.BadInput(errcode.Usage, "search needs a word to look for").WithFix("notch search WORD")
		return nil, reply.Explain(refusal)
	}
	plans, err := plansToSearch(r)
	if err != nil {
		return nil, reply.Explain(err)
	}
	result := &SearchResult{Reply: reply.Reply{Next: []string{"notch next"}}, Hits: []Hit{}}
	if err := result.search(r, plans, words); err != nil {
		return nil, reply.Explain(err)
	}
	return result, nil
}

func plansToSearch(r *repo.Repo) ([]plan.Location, error) {
	choices, err := lookup.Choices(r)
	named := r.Options.Plan != ""
	switch {
	case err != nil && (named || reply.Explain(err).Code != errcode.NoPlan):
		return nil, err
	case err != nil:
		return r.WithArchives(nil)
	case named:
		return []plan.Location{choices[0].Location}, nil
	}
	return r.WithArchives(append([]plan.Location{choices[0].Location}, choices[0].Governed...))
}

func (result *SearchResult) search(r *repo.Repo, plans []plan.Location, words []string) error {
	logs, err := r.Logs(plans)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(logs, func(log search.Log) bool { return log.Misread }); i >= 0 {
		result.Notes = append(result.Notes, logs[i].File+" is not UTF-8 text, so its accented words are not found.")
	}
	records, err := result.readBoards(r, plans)
	if err != nil {
		return err
	}
	result.Searched, result.Records = len(logs), len(records)
	for _, found := range search.Find(append(logs, records...), words) {
		hit := Hit{
			File: found.File, Line: found.Line, Replaced: found.Replaced, Task: reply.TaskID(found.Task),
			Summary: found.Summary, Lines: []HitLine{},
		}
		for _, line := range found.Lines {
			hit.Lines = append(hit.Lines, HitLine{Line: cmp.Or(found.Line, line.Number), Text: line.Text})
		}
		result.Hits = append(result.Hits, hit)
	}
	if len(result.Hits) > 0 {
		best := result.Hits[0]
		show := "cat"
		if best.Line > 0 {
			show = fmt.Sprintf("sed -n %dp", best.Line)
		}
		result.Next[0] = show + " " + shell.Quote(r.Path(best.File))
	}
	return nil
}

// readBoards returns the records of the plans' boards, the newest of each first, and notes the lines that are damaged.
func (result *SearchResult) readBoards(r *repo.Repo, plans []plan.Location) ([]search.Log, error) {
	var records []search.Log
	seen := map[string]bool{}
	for _, location := range plans {
		file := location.Discoveries()
		if seen[file] {
			continue
		}
		seen[file] = true
		b, err := r.ReadBoard(file)
		if err != nil {
			return nil, err
		}
		for _, record := range slices.Backward(b.Records) {
			records = append(records, record.Searchable(file))
		}
		if len(b.Misread) > 0 {
			result.Notes = append(result.Notes, fmt.Sprintf("%s:%d: %s.", file, b.Misread[0], Misread))
		}
		if len(b.Damage) > 0 {
			result.Notes = append(result.Notes, fmt.Sprintf(
				"%s:%d holds no record, and was not searched; `notch discoveries` names each such line.",
				file, b.Damage[0].Line))
		}
	}
	return records, nil
}
