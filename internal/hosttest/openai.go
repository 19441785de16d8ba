package hosttest

import (
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// openAI is the Responses API, which Codex speaks.
type openAI struct{}

func (openAI) read(request gjson.Result) (Conversation, bool) {
	c := Conversation{HasSchema: request.Get("text.format.schema").Exists()}
	for _, item := range request.Get("input").Array() {
		if strings.HasSuffix(item.Get("type").String(), "_call_output") {
			c.Results = append(c.Results, textOf(item.Get("output")))
		} else if item.Get("role").String() != "assistant" {
			c.addText(textOf(item.Get("content")))
		}
	}
	return c, true
}

func (openAI) answer(_ gjson.Result, step Step, id string) []event {
	usage := object{
		"input_tokens": InputTokens, "input_tokens_details": object{"cached_tokens": CachedTokens},
		"output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	}
	return []event{
		{"response.created", object{"response": object{"id": "resp_" + id}}},
		{"response.output_item.done", object{"item": codexItem(step, "call_"+id)}},
		{"response.completed", object{"response": object{"id": "resp_" + id, "usage": usage}}},
	}
}

// codexItem calls a tool through JavaScript, since Codex gives its default model no other way.
func codexItem(step Step, id string) object {
	script := func(tool string, argument any) object {
		source := "text(await tools." + tool + "(" + encode(argument) + "))"
		return object{"type": "custom_tool_call", "call_id": id, "name": "exec", "input": source}
	}
	command := func(line string) object {
		return script("exec_command", object{"cmd": line, "yield_time_ms": 30_000})
	}
	patch := func(body string) object { return script("apply_patch", "*** Begin Patch\n"+body+"*** End Patch") }
	switch step.Action {
	case Run:
		return command(step.Text)
	case Read:
		return command("cat '" + step.Path + "'")
	case Write:
		return patch("*** Add File: " + step.Path + "\n" + marked("+", step.Text))
	case Edit:
		return patch("*** Update File: " + step.Path + "\n@@\n" + marked("-", step.Old) + marked("+", step.Text))
	case Delegate:
		arguments := object{"task_name": "stage", "agent_type": step.Path, "message": step.Text, "fork_turns": "none"}
		return object{
			"type": "function_call", "call_id": id, "namespace": "collaboration", "name": "spawn_agent",
			"arguments": encode(arguments),
		}
	default:
		text := object{"type": "output_text", "text": step.Text}
		return object{"type": "message", "role": "assistant", "content": []object{text}}
	}
}

func marked(mark, text string) string {
	return mark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+mark) + "\n"
}

func (openAI) refuse(how APIError, _ http.Header) (int, object) {
	body := func(code, message string) object {
		return object{"error": object{"type": code, "code": code, "message": message}}
	}
	switch how {
	case RateLimit:
		return http.StatusTooManyRequests, body("rate_limit_exceeded",
			"Rate limit reached on tokens per min (TPM). Please try again in 1.5s.")
	case UsageLimit:
		reset := time.Now().Add(3 * time.Hour).Unix()
		return http.StatusTooManyRequests, object{"error": object{
			"type": "usage_limit_reached", "message": "The usage limit has been reached",
			"plan_type": "plus", "resets_at": reset,
		}}
	case NoCredit:
		return http.StatusTooManyRequests, body("insufficient_quota",
			"You exceeded your current quota, please check your plan and billing details.")
	case BadKey:
		return http.StatusUnauthorized, body("invalid_api_key", "Incorrect API key provided: made-up-key.")
	case TooLong:
		return http.StatusBadRequest, body("context_length_exceeded",
			"Your input exceeds the context window of this model.")
	default:
		return http.StatusServiceUnavailable, body("server_is_overloaded", "The server is overloaded.")
	}
}
