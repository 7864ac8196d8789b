package config

import (
	"errors"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize"
)

// A Glob is a pattern of paths or rules.
type Glob string

// UnmarshalText checks the pattern.
func (g *Glob) UnmarshalText(text []byte) error {
	if len(text) == 0 || !doublestar.ValidatePattern(string(text)) {
		return errors.New(`a pattern such as "src/**/*.c", with its brackets closed`)
	}
	if strings.Contains(string(text), `\*`) {
		return errors.New(`a pattern with forward slashes, such as "src/**/*.c"`)
	}
	*g = Glob(text)
	return nil
}

func patterns(globs []Glob) (texts []string) {
	for _, glob := range globs {
		texts = append(texts, string(glob))
	}
	return texts
}

// A Duration is a time such as "10m".
type Duration time.Duration

// UnmarshalText reads a duration.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed <= 0 {
		return errors.New("a time such as 90s or 10m")
	}
	*d = Duration(parsed)
	return nil
}

// A Size is a number of bytes such as "500MiB".
type Size int64

// UnmarshalText reads a size.
func (s *Size) UnmarshalText(text []byte) error {
	parsed, err := humanize.ParseBytes(string(text))
	if err != nil || parsed < 1e6 || parsed > 1<<60 {
		return errors.New("a size of at least 1MB, such as 500MiB")
	}
	*s = Size(parsed)
	return nil
}
