package submission

import (
	"errors"
	"fmt"
	"strings"
)

// Result is the object with which an agent ends its work on a task.
type Result struct {
	Failed   bool
	Findings string
	Error    string
}

// FailedResult returns the result, and whether the input is one that says that the task failed.
// Whatever else the input holds or lacks does not matter then.
func FailedResult(task string, data []byte, set []string) (Result, bool) {
	o, err := document(data)
	if err != nil {
		return Result{}, false
	}
	result, _, err := readResult(task, o, set)
	return result, err == nil && result.Failed
}

// readResult also returns the flags that are not the result's. The empty string means absent.
func readResult(task string, o object, set []string) (result Result, rest []string, err error) {
	keys := []string{"id", "status", "findings", "error"}
	values := map[string]string{"id": o.scalar("id")}
	for _, key := range keys[1:] {
		values[key], err = o.text(key)
		if err != nil {
			return Result{}, nil, err
		}
	}
	for _, flag := range set {
		if name, value, err := setting(flag, keys); err == nil {
			values[name] = value
		} else {
			rest = append(rest, flag)
		}
	}
	status := strings.ToLower(values["status"])
	switch {
	case values["id"] != "" && !strings.EqualFold(values["id"], task):
		err = fmt.Errorf("id is %q, and this is task %s", values["id"], task)
	case status == "":
		err = errors.New("status is missing or empty")
	case status != "completed" && status != "failed":
		err = fmt.Errorf("status is %q; it must be completed or failed", values["status"])
	case status == "completed" && values["error"] != "":
		err = errors.New("status is completed, and error is not empty: only a task that failed has an error")
	}
	return Result{Failed: status == "failed", Findings: values["findings"], Error: values["error"]}, rest, err
}
