package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for an expansion in the value of a word.
const unknown = "…"

// value returns a word without its quotes, and with [unknown] for each part
// that only running would tell.
func value(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	v := partsValue(word.Parts)
	if !strings.Contains(v, Hole) {
		return v
	}
	return holes().ReplaceAllString(v, unknown)
}

var holes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(Hole + "+") })

func partsValue(parts []syntax.WordPart) string {
	if len(parts) == 1 {
		return partValue(parts[0])
	}
	var b strings.Builder
	for _, part := range parts {
		b.WriteString(partValue(part))
	}
	return b.String()
}

func partValue(part syntax.WordPart) string {
	switch part := part.(type) {
	case *syntax.Lit:
		return part.Value
	case *syntax.SglQuoted:
		return part.Value
	case *syntax.DblQuoted:
		return partsValue(part.Parts)
	}
	return unknown
}

func values(words []*syntax.Word) []string {
	out := make([]string, len(words))
	for i, word := range words {
		out[i] = value(word)
	}
	return out
}

// simple returns the name and the arguments of a simple command. The name of
// any other statement is empty.
func simple(s *syntax.Stmt) (name string, args []*syntax.Word) {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return "", nil
	}
	return value(call.Args[0]), call.Args[1:]
}

// soleVariable returns the name of the variable that is all of a word.
func soleVariable(word *syntax.Word) string {
	parts := word.Parts
	if len(parts) != 1 {
		return ""
	}
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(quoted.Parts) == 1 {
		parts = quoted.Parts
	}
	if param, ok := parts[0].(*syntax.ParamExp); ok && param.Param != nil && !param.Length {
		return param.Param.Value
	}
	return ""
}

func isPipe(cmd syntax.Node) bool {
	binary, ok := cmd.(*syntax.BinaryCmd)
	return ok && (binary.Op == syntax.Pipe || binary.Op == syntax.PipeAll)
}

// stages returns the commands of a pipe, or s itself.
func stages(s *syntax.Stmt) []*syntax.Stmt {
	if !isPipe(s.Cmd) {
		return []*syntax.Stmt{s}
	}
	pipe := s.Cmd.(*syntax.BinaryCmd)
	return append(stages(pipe.X), stages(pipe.Y)...)
}

func isPrint(name string) bool { return name == "echo" || name == "printf" }

// isNoop reports whether s does nothing, and succeeds.
func isNoop(s *syntax.Stmt) bool {
	name, _ := simple(s)
	return !s.Negated && (name == "true" || name == ":" || name == "/bin/true")
}

const nullDevice = "/dev/null"

// destinations returns where a statement's own redirections send its output
// and its errors: nil where they leave a stream alone.
func destinations(s *syntax.Stmt) (stdout, stderr *syntax.Word) {
	for _, r := range s.Redirs {
		target, stream := r.Word, "1"
		if r.N != nil {
			stream = r.N.Value
		}
		switch r.Op {
		case syntax.RdrAll, syntax.AppAll:
			stdout, stderr = target, target
			continue
		case syntax.DplOut:
			if value(target) == "1" {
				target = stdout
			}
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob:
		default:
			continue
		}
		switch stream {
		case "1":
			stdout = target
		case "2":
			stderr = target
		}
	}
	return stdout, stderr
}

func isNull(target *syntax.Word) bool { return value(target) == nullDevice || value(target) == "-" }

// isFile reports whether a destination keeps what is written for a program to
// read, unlike the log and the job's summary.
func isFile(target *syntax.Word) bool {
	if target == nil || soleVariable(target) == "GITHUB_STEP_SUMMARY" {
		return false
	}
	v := value(target)
	return !strings.HasPrefix(v, "/dev/") && strings.Trim(v, "0123456789-") != ""
}

// hasFlag reports whether args hold a long option, or a short one in any group.
func hasFlag(args []string, short, long string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return arg == long || len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.ContainsAny(arg, short)
	})
}

// among reports whether a word is in a list of words parted by single spaces.
func among(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return true
		}
	}
	return false
}

// words splits a name such as run_tests.
func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '_' || r == '-' || r == ':' })
}
