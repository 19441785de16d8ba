package board

// Fact is the data of a record that notch itself can vouch for.
type Fact interface{ Type() Type }

// Tests is the outcome of a test run that notch counted.
type Tests struct {
	Framework string `json:"framework"`
	// PassRate is in percent.
	PassRate      float64  `json:"pass_rate"`
	Failures      []string `json:"failures"`
	FixIterations int      `json:"fix_iterations"`
}

// Finding is one issue of a recorded review.
type Finding struct {
	File         string `json:"file,omitempty"`
	Line         int    `json:"line,omitempty"`
	Dimension    string `json:"dimension,omitempty"`
	Severity     string `json:"severity"`
	Description  string `json:"description"`
	SuggestedFix string `json:"suggested_fix,omitempty"`
}

// Supervision is the outcome of a checkpoint.
type Supervision struct {
	CheckpointID string   `json:"checkpoint_id"`
	Verdict      string   `json:"verdict"`
	Score        float64  `json:"score"`
	Risks        []string `json:"risks"`
	Blocks       []string `json:"blocks"`
}

// Quality is the outcome of a scored gate.
type Quality struct {
	GateID     string             `json:"gate_id"`
	Score      float64            `json:"score"`
	Dimensions map[string]float64 `json:"dimensions"`
	Verdict    string             `json:"verdict"`
}

// Type returns TestResult.
func (Tests) Type() Type { return TestResult }

// Type returns ReviewFinding.
func (Finding) Type() Type { return ReviewFinding }

// Type returns Checkpoint.
func (Supervision) Type() Type { return Checkpoint }

// Type returns QualityGate.
func (Quality) Type() Type { return QualityGate }

// Description returns what a record of a Finding says is wrong.
func (r Record) Description() string { return r.field("description").String() }
