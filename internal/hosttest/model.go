// Package hosttest owns a scripted model, which answers the real agent hosts in the protocols of Anthropic, OpenAI and
// Google. With it a test shows a host's hooks, permissions, sandbox and output, and nothing of what a model would do.
// The tests that use it have the build tag hosts, and .ci/hosts runs them.
package hosttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// What each answer claims to have used. The cached tokens are part of the input.
const (
	InputTokens  = 1000
	CachedTokens = 400
	OutputTokens = 50
)

// Conversation is what a request says of the work so far. The model keeps no state of its own.
type Conversation struct {
	// Prompts holds each brief or instruction that was sent. There are several in a conversation that was resumed.
	Prompts []string
	// Results holds what each tool has given back since the last prompt.
	Results []string
	// HasSchema is true where the host asks for a final answer of a given shape.
	HasSchema bool
	// Request is the whole body.
	Request string
}

// Prompt returns the last prompt.
func (c Conversation) Prompt() string { return c.Prompts[len(c.Prompts)-1] }

// promptPattern tells a brief, or a test's own instruction, from the texts that a host adds.
var promptPattern = regexp.MustCompile(`(?m)^"?(# [\w-]+: (stage|plan) |Follow the script)`)

func (c *Conversation) addText(text string) {
	if promptPattern.MatchString(text) {
		c.Prompts = append(c.Prompts, text)
		c.Results = nil
	}
}

// Action is the kind of a Step.
type Action int

// The actions.
const (
	Say      Action = iota // end the turn with Text
	Answer                 // end the turn with the JSON in Text, in the way that the host's schema asks
	Run                    // run the command in Text
	Read                   // read Path
	Write                  // write Text to Path
	Edit                   // replace Old with Text in Path
	Delegate               // hand Text to the subagent that Path names
	Fail                   // refuse the request with Error
)

// Step is one answer of the model.
type Step struct {
	Action          Action
	Path, Old, Text string
	Error           APIError
}

// APIError is a way in which an API turns a request away.
type APIError string

// The errors. Their bodies imitate each API's.
const (
	RateLimit  APIError = "rate_limit"
	Overloaded APIError = "overloaded"
	UsageLimit APIError = "usage_limit"
	NoCredit   APIError = "no_credit"
	BadKey     APIError = "bad_key"
	TooLong    APIError = "too_long"
)

// Model is an http.Handler that plays a script.
type Model struct {
	// Script gives the answer to each request that has a prompt and offers tools. It may be called concurrently.
	Script func(Conversation) Step

	answers atomic.Int64
}

// protocol is one API.
type protocol interface {
	// read returns the conversation, and whether the request offers tools.
	read(request gjson.Result) (Conversation, bool)
	// answer returns the events of a stream, in which id makes each name unique.
	answer(request gjson.Result, step Step, id string) []event
	refuse(APIError, http.Header) (status int, body object)
}

// object is JSON that is only ever written.
type object = map[string]any

type event struct {
	name string
	data object
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	api := protocolOf(r.URL.Path)
	body, err := io.ReadAll(r.Body)
	if api == nil || err != nil {
		http.NotFound(w, r)
		return
	}
	request := gjson.ParseBytes(body)
	conversation, offersTools := api.read(request)
	conversation.Request = request.Raw
	// Any other request is for a title or the choice of a model, and this answer serves both.
	step := Step{Text: `{"complexity_reasoning": "It is small", "complexity_score": 10}`}
	if offersTools && len(conversation.Prompts) > 0 {
		step = m.Script(conversation)
	}
	if step.Action == Fail {
		status, refusal := api.refuse(step.Error, w.Header())
		sendJSON(w, status, refusal)
		return
	}
	events := api.answer(request, step, fmt.Sprint(m.answers.Add(1)))
	if strings.HasSuffix(r.URL.Path, ":generateContent") {
		sendJSON(w, http.StatusOK, events[0].data)
		return
	}
	sendStream(w, events)
}

func protocolOf(path string) protocol {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return anthropic{}
	case strings.HasSuffix(path, "/responses"):
		return openAI{}
	case strings.HasSuffix(strings.ToLower(path), "generatecontent"):
		return google{}
	}
	return nil
}

func sendJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, encode(body))
}

func sendStream(w http.ResponseWriter, events []event) {
	var stream strings.Builder
	for _, e := range events {
		if e.name != "" {
			e.data["type"] = e.name
			fmt.Fprintf(&stream, "event: %s\n", e.name)
		}
		fmt.Fprintf(&stream, "data: %s\n\n", encode(e.data))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Content-Length", fmt.Sprint(stream.Len()))
	_, _ = io.WriteString(w, stream.String())
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// textOf returns content that is a string, or a list of parts with text. This model encrypts nothing.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var texts []string
	for _, part := range content.Array() {
		texts = append(texts, part.Get("text").String()+part.Get("encrypted_content").String())
	}
	return strings.Join(texts, "\n")
}
