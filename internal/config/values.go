package config

import (
	"errors"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/diffgate/diffgate/internal/text/glob"
)

// A Glob is a pattern of paths or rules.
type Glob string

// UnmarshalText checks the pattern.
func (g *Glob) UnmarshalText(text []byte) error {
	if len(text) == 0 || !glob.Valid(string(text)) {
		return errors.New(`a pattern such as "src/**/*.c", with its brackets closed`)
	}
	if strings.Contains(string(text), `\*`) {
		return errors.New(`a pattern with forward slashes, such as "src/**/*.c"`)
	}
	*g = Glob(text)
	return nil
}

// IsPattern reports whether g can match more than one name.
func (g Glob) IsPattern() bool { return strings.ContainsAny(string(g), "*?[{") }

func patterns(globs []Glob) (texts []string) {
	for _, g := range globs {
		texts = append(texts, string(g))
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

// A Budget is a time such as "30s", or negative for "off".
type Budget time.Duration

// UnmarshalText reads a budget.
func (b *Budget) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	switch {
	case string(text) == "off" || string(text) == "false" || err == nil && parsed == 0:
		*b = -1
	case err != nil || parsed < 0:
		return errors.New("a time such as 30s, or off")
	default:
		*b = Budget(parsed)
	}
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
