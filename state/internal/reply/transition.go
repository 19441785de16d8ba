package reply

// Transition is the result of a command that moves one task.
type Transition struct {
	Reply
	Task Task `json:"task"`
	// With holds the other tasks that Done has landed in the same commit.
	With []Task `json:"with,omitempty"`
	// Text is the task's own lines in the plan. `start` gives it.
	Text    string     `json:"text,omitempty"`
	Checks  []Check    `json:"checks,omitempty"`
	Changes *Diff      `json:"changes,omitempty"`
	Steps   []GateStep `json:"steps,omitempty"`
	// Report is a report as it was recorded, and Verdict that of a review which completed a round.
	Report  map[string]string `json:"report,omitempty"`
	Verdict Verdict           `json:"verdict,omitempty"`
	// Score is that review's total, in percent of the highest.
	Score *float64 `json:"score,omitempty"`
	// Recap is given by Done, where the task was reviewed.
	Recap *Recap `json:"recap,omitempty"`
	// Record is the review or log that the command wrote.
	Record string `json:"record,omitempty"`
	// Commit holds the task's code: on its branch after Commit, and in home after Done.
	Commit string `json:"commit,omitempty"`
	// Stopped is the refusal of a step that was to follow by itself. What the command was asked to do is recorded.
	Stopped *Error `json:"stopped,omitempty"`
	// Wave is given by the command that ends one.
	Wave *WaveSummary `json:"wave,omitempty"`
	// Brief is the prompt for the stage that the task is now at, where the caller goes on with it.
	// After Start it is whole, and later it holds only what is new.
	Brief string `json:"brief,omitempty"`
}

// Recap is how a task came through its reviews, and how far that brings its plan.
type Recap struct {
	Done    int           `json:"done"`
	Total   int           `json:"total"`
	Reviews []ReviewRound `json:"reviews"`
}

// ReviewRound is a review that reached a verdict.
type ReviewRound struct {
	Number  int     `json:"number"`
	Stage   Stage   `json:"stage"`
	Verdict Verdict `json:"verdict"`
	// Accepted is true when the verdict let the task go on.
	Accepted  bool      `json:"accepted"`
	Reviewers []string  `json:"reviewers"`
	Findings  []Finding `json:"findings,omitempty"`
	// Record is the file that shows it.
	Record string `json:"record"`
}

// WaveSummary is how a wave ended.
type WaveSummary struct {
	Number    int      `json:"number"`
	Succeeded []TaskID `json:"succeeded"`
	// Failed holds the tasks that are blocked or need a person, each with its reason.
	Failed []Task `json:"failed"`
}
