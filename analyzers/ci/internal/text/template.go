package text

import (
	"regexp"
	"strings"
	"sync"
)

var (
	// A directive of Jinja, Go, Mustache, ERB or Terraform.
	directive = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)\{%[-+]?\s*(if|for|set|include|macro|block|raw|extends|import|from)\b|` +
			`^[ \t]*(\{\{|\{#\s|<%|%\{~?\s*(if|for)\b)`)
	})
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[^$'"])\{\{.*\}\}|<%=.*%>`)
	})
)

// IsTemplate reports whether a template language explains a syntax error at
// an offset. A placeholder on another line does not: many a plain script holds
// one for "docker inspect".
func IsTemplate(value string, errorAt int) bool {
	errorAt = min(errorAt, len(value))
	line, _, _ := strings.Cut(value[strings.LastIndexByte(value[:errorAt], '\n')+1:], "\n")
	return directive().MatchString(value) || placeholder().MatchString(line)
}
