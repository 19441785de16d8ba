package preset

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const rangePattern = `<(-?[\d.]+) to (-?[\d.]+)>`

// Schema returns the JSON Schema of reports like the example, or "" if that cannot be read.
// In an example, "a|b" stands for either word, and <1 to 5> for a number.
// Where the agent may say that its task failed, a report also has a status and an error.
// It keeps to OpenAI's strict form: every key is required, and no other is allowed.
func Schema(example string, mayFail bool) string {
	example = regexp.MustCompile(rangePattern).ReplaceAllString(example, `"$0"`)
	if !gjson.Valid(example) {
		return ""
	}
	members := membersOf(gjson.Parse(example))
	if mayFail {
		members = slices.DeleteFunc(members, func(m member) bool { return m.key == "status" || m.key == "error" })
		members = append(members,
			member{"status", schemaOf(gjson.Parse(`"completed|failed"`))},
			member{"error", `{"type":"string","description":"Empty unless the task failed"}`})
	}
	return objectSchema(members)
}

type member struct{ key, schema string }

func membersOf(object gjson.Result) []member {
	var members []member
	for key, value := range object.ForEach {
		schema := schemaOf(value)
		if key.Str == "line" {
			schema = `{"type":["integer","null"]}`
		}
		members = append(members, member{key.Str, schema})
	}
	return members
}

func schemaOf(example gjson.Result) string {
	bounds := regexp.MustCompile(rangePattern).FindStringSubmatch(example.Str)
	switch {
	case bounds != nil:
		return `{"type":"number","minimum":` + bounds[1] + `,"maximum":` + bounds[2] + "}"
	case example.IsObject():
		return objectSchema(membersOf(example))
	case example.IsArray():
		return `{"type":"array","items":` + schemaOf(example.Get("0")) + "}"
	case example.IsBool():
		return `{"type":"boolean"}`
	case example.Type == gjson.Number:
		return `{"type":"number"}`
	case strings.Contains(example.Str, "|"):
		return `{"type":"string","enum":` + jsonList(strings.Split(example.Str, "|")) + "}"
	}
	return `{"type":"string"}`
}

func objectSchema(members []member) string {
	var keys, properties []string
	for _, m := range members {
		keys = append(keys, m.key)
		properties = append(properties, jsonString(m.key)+":"+m.schema)
	}
	return `{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":` + jsonList(keys) +
		`,"additionalProperties":false}`
}

func jsonList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = jsonString(text)
	}
	return "[" + strings.Join(quoted, ",") + "]"
}
