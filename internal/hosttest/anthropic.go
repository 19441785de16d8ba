package hosttest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
)

// anthropic is the Messages API, which Claude Code and OpenCode speak.
type anthropic struct{}

func offers(request gjson.Result, tool string) bool {
	return request.Get(fmt.Sprintf("tools.#(name==%q)", tool)).Exists()
}

func (anthropic) read(request gjson.Result) (Conversation, bool) {
	c := Conversation{HasSchema: offers(request, "StructuredOutput")}
	for _, content := range request.Get(`messages.#(role=="user")#.content`).Array() {
		if !content.IsArray() {
			c.addText(content.String())
			continue
		}
		for _, block := range content.Array() {
			if block.Get("type").String() == "tool_result" {
				c.Results = append(c.Results, textOf(block.Get("content")))
			} else {
				c.addText(block.Get("text").String())
			}
		}
	}
	return c, request.Get("tools.#").Int() > 0
}

func (anthropic) answer(request gjson.Result, step Step, id string) []event {
	block := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": step.Text}
	stop := "end_turn"
	tool, input := claudeTool(step)
	if offers(request, "read") {
		tool, input = openCodeTool(step)
	}
	if tool != "" && (step.Action != Answer || offers(request, tool)) {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": encode(input)}
		stop = "tool_use"
	}
	message := object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": request.Get("model").String(),
		"content": []object{},
		"usage": object{
			"input_tokens": InputTokens - CachedTokens, "cache_read_input_tokens": CachedTokens, "output_tokens": 1,
		},
	}
	return []event{
		{"message_start", object{"message": message}},
		{"content_block_start", object{"index": 0, "content_block": block}},
		{"content_block_delta", object{"index": 0, "delta": delta}},
		{"content_block_stop", object{"index": 0}},
		{"message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}}},
		{"message_stop", object{}},
	}
}

func claudeTool(step Step) (name string, input object) {
	switch step.Action {
	case Run:
		return "Bash", object{"command": step.Text}
	case Read:
		return "Read", object{"file_path": step.Path}
	case Write:
		return "Write", object{"file_path": step.Path, "content": step.Text}
	case Edit:
		return "Edit", object{"file_path": step.Path, "old_string": step.Old, "new_string": step.Text}
	case Delegate:
		return "Agent", object{"subagent_type": step.Path, "description": "A stage", "prompt": step.Text}
	case Answer:
		if err := json.Unmarshal([]byte(step.Text), &input); err != nil {
			panic(err)
		}
		return "StructuredOutput", input
	default:
		return "", nil
	}
}

func openCodeTool(step Step) (name string, input object) {
	switch step.Action {
	case Run:
		return "bash", object{"command": step.Text, "description": "A command"}
	case Read:
		return "read", object{"filePath": step.Path}
	case Write:
		return "write", object{"filePath": step.Path, "content": step.Text}
	case Edit:
		return "edit", object{"filePath": step.Path, "oldString": step.Old, "newString": step.Text}
	case Delegate:
		return "task", object{"subagent_type": step.Path, "description": "A stage", "prompt": step.Text}
	default:
		return "", nil
	}
}

func (anthropic) refuse(how APIError, header http.Header) (int, object) {
	body := func(kind, message string) object {
		return object{"type": "error", "error": object{"type": kind, "message": message}}
	}
	switch how {
	case RateLimit:
		header.Set("Retry-After", "1")
		return http.StatusTooManyRequests, body("rate_limit_error",
			"This request would exceed your organization's rate limit of 30,000 input tokens per minute.")
	case UsageLimit:
		next := time.Now().UTC().AddDate(0, 0, 1).Format(time.DateOnly)
		return http.StatusBadRequest, body("invalid_request_error",
			"You have reached your specified API usage limits. You will regain access on "+next+" at 00:00 UTC.")
	case NoCredit:
		return http.StatusBadRequest, body("invalid_request_error",
			"Your credit balance is too low to access the Anthropic API.")
	case BadKey:
		return http.StatusUnauthorized, body("authentication_error", "invalid x-api-key")
	case TooLong:
		return http.StatusBadRequest, body("invalid_request_error",
			"prompt is too long: 215000 tokens > 200000 maximum")
	default:
		const overloaded = 529
		header.Set("Retry-After", "1")
		return overloaded, body("overloaded_error", "Overloaded")
	}
}
