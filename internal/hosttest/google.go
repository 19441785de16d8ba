package hosttest

import (
	"net/http"

	"github.com/tidwall/gjson"
)

// google is the Gemini API.
type google struct{}

func (google) read(request gjson.Result) (Conversation, bool) {
	var c Conversation
	for _, parts := range request.Get(`contents.#(role=="user")#.parts`).Array() {
		for _, part := range parts.Array() {
			if response := part.Get("functionResponse.response"); response.Exists() {
				c.Results = append(c.Results, response.Get("output").String()+response.Get("error").String())
			} else {
				c.addText(part.Get("text").String())
			}
		}
	}
	return c, request.Get("tools.0.functionDeclarations.#").Int() > 0
}

func (google) answer(_ gjson.Result, step Step, _ string) []event {
	part := object{"text": step.Text}
	if name, args := geminiTool(step); name != "" {
		part = object{"functionCall": object{"name": name, "args": args}, "thoughtSignature": "c2lnbmVk"}
	}
	candidate := object{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}
	usage := object{
		"promptTokenCount": InputTokens, "cachedContentTokenCount": CachedTokens,
		"candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens,
	}
	return []event{{data: object{"candidates": []object{candidate}, "usageMetadata": usage}}}
}

func geminiTool(step Step) (name string, args object) {
	switch step.Action {
	case Run:
		return "run_shell_command", object{"command": step.Text}
	case Read:
		return "read_file", object{"file_path": step.Path}
	case Write:
		return "write_file", object{"file_path": step.Path, "content": step.Text}
	case Edit:
		return "replace", object{
			"file_path": step.Path, "instruction": "Change it", "old_string": step.Old, "new_string": step.Text,
		}
	case Delegate:
		return "invoke_agent", object{"agent_name": step.Path, "prompt": step.Text}
	default:
		return "", nil
	}
}

func (google) refuse(how APIError, _ http.Header) (int, object) {
	body := func(code int, status, message string, details ...object) (int, object) {
		return code, object{"error": object{"code": code, "status": status, "message": message, "details": details}}
	}
	const rpc = "type.googleapis.com/google.rpc."
	const exceeded = "You exceeded your current quota, please check your plan and billing details."
	switch how {
	case RateLimit:
		return body(http.StatusTooManyRequests, "RESOURCE_EXHAUSTED", exceeded+" Please retry in 1s.",
			object{"@type": rpc + "RetryInfo", "retryDelay": "1s"})
	case UsageLimit, NoCredit:
		daily := object{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}
		return body(http.StatusTooManyRequests, "RESOURCE_EXHAUSTED", exceeded,
			object{"@type": rpc + "QuotaFailure", "violations": []object{daily}})
	case BadKey:
		return body(http.StatusBadRequest, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.",
			object{"@type": rpc + "ErrorInfo", "reason": "API_KEY_INVALID", "domain": "googleapis.com"})
	case TooLong:
		return body(http.StatusBadRequest, "INVALID_ARGUMENT",
			"The input token count exceeds the maximum number of tokens allowed.")
	default:
		return body(http.StatusServiceUnavailable, "UNAVAILABLE", "The model is overloaded. Please try again later.")
	}
}
