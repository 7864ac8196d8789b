package recipe

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

var (
	forWindows = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?i)servercore|nanoserver|/windows[:/]|--platform=windows")
	})
	backtickEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?im)^#\\s*escape\\s*=\\s*`") })
	runFlags       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i:\s*(?:onbuild\s+)?run)\s+(?:--\S+\s+)*`) })
	hereDocument   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|\s)\d*<<-?["']?([A-Za-z_][\w.-]*)["']?`) })
)

// A dockerfile is a file in the course of being read.
type dockerfile struct {
	source string
	at     int
}

// Dockerfile returns the scripts of the RUN instructions. A stage has the shell
// of the stage that it is built on; that of an image from elsewhere is taken
// to be the default.
func Dockerfile(source string) (scripts []shell.Script) {
	if backtickEscape().MatchString(source) {
		return nil // as is the custom on Windows
	}
	shells := map[string][]string{} // by stage
	var stage string
	for d := (dockerfile{source: source}); d.at < len(source); {
		line := d.instruction()
		fields := strings.Fields(line.Value)
		if len(fields) < 2 {
			continue
		}
		bodies := d.hereDocuments(fields[0], line.Value)
		switch strings.ToUpper(fields[0]) {
		case "FROM":
			stage = from(fields[1:], shells)
		case "SHELL":
			var words []string
			if json.Unmarshal([]byte(strings.Join(fields[1:], " ")), &words) == nil {
				shells[stage] = words
			}
		default:
			if script, ok := runScript(line, bodies, shells[stage]); ok {
				script.Name = stage
				scripts = append(scripts, script)
			}
		}
	}
	return scripts
}

// from starts a stage, and returns its name, which may be empty.
func from(args []string, shells map[string][]string) (stage string) {
	inherited := []string{"/bin/sh", "-c"}
	if forWindows().MatchString(strings.Join(args, " ")) {
		inherited = []string{"cmd"}
	}
	for i, arg := range args {
		switch arg = strings.ToLower(arg); {
		case i > 0 && strings.EqualFold(args[i-1], "as"):
			stage = arg
		case shells[arg] != nil:
			inherited = shells[arg]
		}
	}
	shells[stage] = inherited
	return stage
}

// instruction reads one, without its comment lines and the breaks that a
// backslash escapes.
func (d *dockerfile) instruction() text.Text {
	var b text.Builder
	for d.at < len(d.source) {
		line := d.line()
		code := strings.TrimRight(d.source[line.start:line.end], " \t\n")
		if trimmed := strings.TrimSpace(code); trimmed == "" || trimmed[0] == '#' {
			continue
		}
		code, goesOn := strings.CutSuffix(code, `\`)
		b.Copy(text.Whole(d.source), line.start, line.start+len(code))
		if !goesOn {
			break
		}
	}
	return b.Text()
}

// line reads one, with its end.
func (d *dockerfile) line() span {
	start := d.at
	d.at = len(d.source)
	if i := strings.IndexByte(d.source[start:], '\n'); i >= 0 {
		d.at = start + i + 1
	}
	return span{start, d.at}
}

// hereDocuments reads those that an instruction opens, each with its last line.
func (d *dockerfile) hereDocuments(keyword, instruction string) (bodies []text.Text) {
	switch strings.ToUpper(keyword) {
	case "RUN", "COPY", "ADD", "ONBUILD":
	default:
		return nil
	}
	for _, match := range hereDocument().FindAllStringSubmatch(instruction, -1) {
		start, isClosed := d.at, false
		for d.at < len(d.source) && !isClosed {
			line := d.line()
			isClosed = strings.Trim(d.source[line.start:line.end], "\t\n") == match[1]
		}
		if !isClosed {
			d.at = start // it was in a string
			break
		}
		bodies = append(bodies, text.Whole(d.source).Slice(start, d.at))
	}
	return bodies
}

func runScript(line text.Text, bodies []text.Text, shellLine []string) (shell.Script, bool) {
	head := runFlags().FindString(line.Value)
	if head == "" {
		return shell.Script{}, false
	}
	command := line.Slice(len(head), len(line.Value))
	var b text.Builder
	var words []string
	switch {
	case json.Unmarshal([]byte(command.Value), &words) == nil:
		// No shell reads this form, but it may start one.
		command, shellLine = asCommandLine(command), []string{"sh"}
	case len(bodies) == 1 && hereDocument().FindString(command.Value) == strings.TrimSpace(command.Value):
		// A here-document by itself is the script.
		body := bodies[0]
		command, bodies = body.Slice(0, strings.LastIndexByte(strings.TrimSuffix(body.Value, "\n"), '\n')+1), nil
		if named := shell.Shebang(command.Value); named != nil {
			shellLine = named
		}
	}
	b.Copy(command, 0, len(command.Value))
	b.Put("\n", command.Origin(len(command.Value)))
	for _, body := range bodies {
		b.Copy(body, 0, len(body.Value))
	}
	if len(shellLine) > 1 && strings.HasSuffix(shellLine[0], "env") {
		shellLine = shellLine[1:]
	}
	invocation, ok := shell.Invoke(shellLine)
	return shell.Script{Text: b.Text(), Shell: invocation.Shell, Options: invocation.Options, InCI: true, Recipe: true, Doubtful: true}, ok
}

// asCommandLine turns a JSON array of strings into words in double quotes.
func asCommandLine(array text.Text) text.Text {
	var b text.Builder
	quoted := false
	for i := 0; i < len(array.Value); i++ {
		switch c := array.Value[i]; {
		case quoted && c == '\\':
			b.Copy(array, i, i+2)
			i++
		case c == '"':
			quoted = !quoted
			b.Copy(array, i, i+1)
		case !quoted:
			b.Put(" ", array.Origin(i))
		case c == '$' || c == '`':
			b.Put(`\`+string(c), array.Origin(i))
		default:
			b.Copy(array, i, i+1)
		}
	}
	return b.Text()
}
