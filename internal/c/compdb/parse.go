// Package compdb reads compile_commands.json and turns its entries into
// commands that run from the root of any copy of the repository.
package compdb

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
)

// An Entry is one compilation, as a database lists it.
type Entry struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Arguments []string `json:"arguments"`
	Command   string   `json:"command,omitempty"` // Parse moves it to Arguments
}

// Parse reads a database. A text of only blanks has no entries.
func Parse(text string) ([]Entry, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var entries []Entry
	if err := json.Unmarshal([]byte(text), &entries); err != nil {
		return nil, explain(text, err)
	}
	for i := range entries {
		entry := &entries[i]
		if len(entry.Arguments) == 0 {
			entry.Arguments = Split(entry.Command)
		}
		entry.Command = ""
		if entry.File == "" {
			return nil, fmt.Errorf(`entry %d has no "file"`, i+1)
		}
		if len(entry.Arguments) == 0 {
			return nil, fmt.Errorf(`entry %d has neither "arguments" nor "command"`, i+1)
		}
	}
	return entries, nil
}

func explain(text string, err error) error {
	line := func(offset int64) int { return 1 + strings.Count(text[:min(int(offset), len(text))], "\n") }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := strings.TrimLeft(wrong.Field, "0123456789.") // from Go 1.27 on, the entry's index comes first
		if field == "" {
			return fmt.Errorf("line %d: it is not a list of entries", line(wrong.Offset))
		}
		return fmt.Errorf("line %d: %q has the wrong type", line(wrong.Offset), field)
	}
	return err
}

// Split cuts a command line or a response file into words. It knows quotes and
// backslashes, and expands nothing.
func Split(line string) []string { return split(line, runtime.GOOS == "windows") }

func split(line string, windows bool) []string {
	var (
		words  []string
		word   []byte
		inWord bool
		quote  byte
	)
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && i+1 < len(line) && escapes(quote, line[i+1], windows):
			if i++; line[i] != '\n' {
				word, inWord = append(word, line[i]), true
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\'' && !windows):
			quote, inWord = c, true
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n' || c == '\r'):
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
		default:
			word, inWord = append(word, c), true
		}
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}

// escapes reports whether a backslash before next stands for next alone.
func escapes(quote, next byte, windows bool) bool {
	switch {
	case windows:
		return next == '"'
	case quote == '"':
		return strings.IndexByte("\"\\$`\n", next) >= 0
	}
	return quote == 0
}
