package config

import (
	"math"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
)

func text(n node) (string, error) {
	var s string
	if err := n.file.meta.PrimitiveDecode(n.value, &s); err != nil {
		return "", n.errorf("must be text").WithFix(`put the value in quotes: %s = "..."`, spelled(n.name()))
	}
	return s, nil
}

// command treats blank text as no command, since bash would run it and succeed.
func command(n node) (string, error) {
	s, err := text(n)
	if err != nil {
		return "", n.errorf("must be one shell command, as text").
			WithFix(`write it in quotes, and join several with &&: %s = "first && second"`, spelled(n.name()))
	}
	return commandText(s), nil
}

func commandText(s string) string {
	if strings.TrimSpace(s) == "" {
		return ""
	}
	return s
}

func boolean(n node) (*bool, error) {
	var b bool
	if err := n.file.meta.PrimitiveDecode(n.value, &b); err != nil {
		return nil, n.errorf("must be true or false").
			WithFix("write it without quotes, as in %s = false", spelled(n.name()))
	}
	return &b, nil
}

func switchedOn(n node) (bool, error) {
	b, err := boolean(n)
	return err == nil && *b, err
}

// either reads a key that holds one of two words, and gives true for the second.
func either(usual, strict string) func(node) (bool, error) {
	return func(n node) (bool, error) {
		word, err := text(n)
		if err != nil {
			return false, err
		}
		word = strings.ToLower(strings.TrimSpace(word))
		if word != usual && word != strict {
			return false, n.errorf("must be %q or %q", usual, strict).
				WithFix("write %s = %q, or remove the line", n.name(), strict)
		}
		return word == strict, nil
	}
}

func between(low, high int) func(node) (int, error) {
	return func(n node) (int, error) {
		var i int
		if err := n.file.meta.PrimitiveDecode(n.value, &i); err == nil && low <= i && i <= high {
			return i, nil
		}
		e := n.errorf("must be a whole number from %d to %d", low, high)
		if high == math.MaxInt32 {
			e = n.errorf("must be a whole number, %d or more", low)
		}
		return 0, e.WithFix("write such a number, without quotes")
	}
}

func duration(n node) (time.Duration, error) {
	if s, err := text(n); err == nil {
		if d, err := time.ParseDuration(s); err == nil && d > 0 {
			return d, nil
		}
	}
	return 0, n.errorf("must be a time above zero with its unit: s, m or h").
		WithFix(`write it like %s = "90s", "10m" or "1h30m"`, spelled(n.name()))
}

func template(n node) (string, error) {
	s, err := text(n)
	if err != nil {
		return "", err
	}
	const fix = "write a message with {plan}, {task} and {title}, such as %q"
	if strings.TrimSpace(s) == "" {
		return "", n.errorf("is empty").WithFix(fix, PlainTaskMessage)
	}
	for _, after := range strings.Split(s, "{")[1:] {
		if name, _, closed := strings.Cut(after, "}"); closed && name != "plan" && name != "task" && name != "title" {
			return "", n.errorf("has the unknown placeholder %q", "{"+name+"}").WithFix(fix, PlainTaskMessage)
		}
	}
	return s, nil
}

// listOf decodes an array. An empty one is not nil, so that it differs from an absent key.
func listOf[T any](decode func(node) (T, error)) func(node) ([]T, error) {
	return func(n node) ([]T, error) {
		var items []toml.Primitive
		if err := n.file.meta.PrimitiveDecode(n.value, &items); err != nil {
			return nil, n.errorf("must be a list").WithFix("put the value in brackets: %s = [...]", spelled(n.name()))
		}
		list := make([]T, len(items))
		for i, item := range items {
			var err error
			list[i], err = decode(node{n.file, n.key, item})
			if err != nil {
				return nil, err
			}
		}
		return list, nil
	}
}
