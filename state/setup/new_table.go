package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/scaffold"
)

// readTable reads the draft's CSV, and takes from it the name and the workflow that were not given.
func (d *draft) readTable() error {
	if !filepath.IsAbs(d.From) {
		d.From = filepath.Join(d.repo.Dir, d.From)
	}
	data, err := limit.ReadNamed(d.From, plan.MaxBytes)
	if err != nil {
		return fault.BadInput(errcode.FileError, "--from: %v", err).
			WithFix("name a CSV file, as in: notch new NAME --from tasks.csv")
	}
	if len(data) > plan.MaxBytes {
		return d.tableError(errors.New("it is over 32 MiB"))
	}
	d.table, err = scaffold.ReadTable(data)
	if err != nil {
		return d.tableError(err)
	}
	d.Name = cmp.Or(d.Name, nameOfTable(d.From))
	d.Workflow = cmp.Or(d.Workflow, scaffold.Find(d.table.FitsRoles))
	return nil
}

// nameOfTable names a plan after its CSV, or after the folder of a tasks.csv.
func nameOfTable(file string) string {
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	if strings.EqualFold(name, "tasks") {
		name = filepath.Base(filepath.Dir(file))
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || unfitForName(r) })
	return cmp.Or(strings.Trim(strings.Join(words, "-"), "-."), "tasks")
}

func (d *draft) tableError(err error) error {
	where, problem := d.From, err.Error()
	if at, ok := errors.AsType[*scaffold.LineError](err); ok {
		where, problem = fmt.Sprintf("%s:%d", d.From, at.Line), at.Problem
	}
	return fault.BadInput(errcode.BadTable, "%s: %s. Nothing was written", where, problem).
		WithFix("edit %s, then run the same command again", shell.Operand(d.From))
}

// finishImport puts the rows' findings on the board, where the briefs of later tasks find them, and sums up the import.
func (d *draft) finishImport() error {
	location := plan.Locate(d.result.File)
	stateDir := d.repo.Path(location.StateDir)
	// An import that was killed may have posted some already.
	posted, _ := d.repo.Read(location.Discoveries())
	var records [][]byte
	for _, finding := range d.table.Findings() {
		data, _ := json.Marshal(finding)
		record, err := board.Entry{Worker: finding.Task, Type: "findings", Data: data}.Record(time.Now())
		// Findings too long for a record are in the plan all the same.
		if err == nil && !bytes.Contains(posted, data) {
			records = append(records, []byte(record.JSON()))
		}
	}
	d.result.Advice = d.table.Summary()
	if len(records) > 0 {
		d.result.Advice += " The findings are under each task, and on the board."
	}
	tableDir := filepath.Dir(d.From)
	for _, name := range []string{"spec", "plan", path.Base(location.Discoveries())} {
		if info, err := os.Stat(filepath.Join(tableDir, name)); err == nil && info.Size() > 0 && tableDir != stateDir {
			d.note(name + " lies beside the table, and was not copied. " +
				"If it belongs to the plan, add it to " + path.Join(location.StateDir, name) + ".")
		}
	}
	d.note(d.table.Notes...)
	if err := os.MkdirAll(stateDir, 0o777); err != nil {
		return err
	}
	return ndjson.Append(d.repo.Path(location.Discoveries()), ndjson.KeepTail, records...)
}
