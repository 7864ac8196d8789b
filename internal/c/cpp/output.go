package cpp

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"path/filepath"
	"strconv"
	"strings"
)

// An OutputLine is a line of a compiler's "-E" that is not blank.
type OutputLine struct {
	File   string // as printed
	Line   int    // 0 stands for no text, but only for entering the file
	Text   string
	System bool // the file is a header of the system, or the compiler's own macros
}

// Output yields the lines of a preprocessor's output with their places.
func Output(text string) iter.Seq[OutputLine] {
	return func(yield func(OutputLine) bool) {
		system := map[string]bool{"<built-in>": true}
		var file string
		var next int
		for line := range strings.Lines(text) {
			line = strings.TrimRight(line, "\r\n")
			out := OutputLine{File: file, Line: next, Text: line}
			next++
			if number, name, flags, ok := parseMarker(line); ok {
				file, next, out = name, number, OutputLine{File: name}
				// Flag 1 enters a file and 3 is the system's, as is a macro from there in any file.
				system[file] = system[file] || strings.HasPrefix(flags, " 1 3") && filepath.IsAbs(file)
			} else if trim(line) == "" {
				continue
			}
			if out.System = system[file]; !yield(out) {
				return
			}
		}
	}
}

// parseMarker reads `# 12 "a.c" 1 3`.
func parseMarker(text string) (line int, file, flags string, ok bool) {
	rest, ok := strings.CutPrefix(text, "# ")
	if !ok {
		return 0, "", "", false
	}
	digits, rest, _ := strings.Cut(rest, " ")
	number, err := strconv.ParseUint(digits, 10, 31)
	end := strings.LastIndexByte(rest, '"')
	if err != nil || end < 1 || rest[0] != '"' {
		return 0, "", "", false
	}
	if file, err = strconv.Unquote(rest[:end+1]); err != nil {
		file = rest[1:end]
	}
	return int(number), file, rest[end+1:], true
}

// ReadOutput returns what a preprocessor read of the files that find knows, and
// a hash of the tokens that it gave, which does not depend on their lines.
// The output must show definitions and includes, as with "-dD -dI".
func ReadOutput(text string, find func(printed string) *Header) (reading Reading, tokens string) {
	reading = Reading{}
	headers := map[string]*Header{}
	sum := sha256.New()
	var buffer []byte
	for out := range Output(text) {
		h, known := headers[out.File]
		if !known {
			h = find(out.File)
			headers[out.File] = h
			if h != nil && h.renumbers {
				for branch := range h.Branches {
					reading.take(h.Path, h.File, branch) // the output's lines do not tell
				}
			}
		}
		if h != nil {
			reading.take(h.Path, h.File, h.BranchAt(out.Line))
		}
		code := trim(out.Text)
		if code != "" && !strings.HasPrefix(code, "#define") && !strings.HasPrefix(code, "#undef") && !strings.HasPrefix(code, "#include") {
			buffer = append(append(buffer[:0], code...), '\n')
			sum.Write(buffer)
		}
	}
	return reading, hex.EncodeToString(sum.Sum(nil))
}
