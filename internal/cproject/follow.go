package cproject

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/c/directive"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// assumed are the macros where no compiler tells: those of gcc on Linux, on
// every machine, so that a laptop and CI give the same verdict.
var assumed = map[string]string{"__linux__": "1", "__unix__": "1", "__GNUC__": "12", "__GNUC_MINOR__": "2", "__STDC__": "1"}

// cudaKeywords are those that a C++ parser may pass over.
var cudaKeywords = []string{"__global__", "__device__", "__host__", "__shared__", "__constant__", "__managed__", "__forceinline__", "__restrict__", "__launch_bounds__(...)"}

func (s *Side) parse(f *file) (*cpp.File, error) {
	return s.project.parsed.Do(f.id, func() (*cpp.File, error) {
		data, err := f.read()
		return cpp.Parse(decode.Text(data)), err
	})
}

// headers returns the files of a source's closure, by the names that reach them.
func (s *Side) headers(source *Source) (map[string]*cpp.Header, error) {
	headers := make(map[string]*cpp.Header, len(source.closure.files))
	for _, f := range source.closure.files {
		parsed, err := s.parse(f)
		if err != nil {
			return nil, err
		}
		headers[f.name] = &cpp.Header{Name: f.name, Path: cmp.Or(f.path, f.name), File: parsed}
	}
	return headers, nil
}

// Follow returns a source ready for following its directives without a compiler.
func (s *Side) Follow(ctx context.Context, source *Source) (*cpp.Unit, error) {
	headers, err := s.headers(source)
	if err != nil {
		return nil, err
	}
	unit := &cpp.Unit{Defines: s.Defines(ctx, source), Pins: source.Pins}
	for _, name := range append(slices.Clone(source.closure.forced), source.Path) {
		if header := headers[name]; header != nil {
			unit.Files = append(unit.Files, header)
		}
	}
	unit.Find = func(from *cpp.Header, include directive.Include) *cpp.Header {
		if name, ok := s.files.anchored(include.Name); ok {
			return headers[name]
		}
		dirs := source.closure.dirs
		if include.Quoted {
			dirs = append([]string{dirOf(from.Name)}, dirs...)
		}
		for _, dir := range dirs {
			// A header that names itself means the next of that name.
			if header := headers[path.Join(filepath.ToSlash(dir), include.Name)]; header != nil && header != from {
				return header
			}
		}
		return nil
	}
	return unit, nil
}

// Defines lists the macros that a source starts with, as they follow "#define":
// those of its flags, and those of the compiler that its directives mention.
func (s *Side) Defines(ctx context.Context, source *Source) (defines []string) {
	predefined := maps.Clone(assumed)
	predefined[map[bool]string{false: "__STDC_VERSION__", true: "__cplusplus"}[source.CXX]] = "201703L"
	if compiler := s.KnownCompiler(ctx, source); compiler != nil {
		predefined = compiler.Macros
	} else if source.IsCross() && !strings.Contains(source.Compiler, "linux") {
		delete(predefined, "__linux__")
		delete(predefined, "__unix__")
	}
	macros := map[string]string{"__CPPCHECK__": "1"}
	for _, name := range source.Reserved() {
		if value, ok := predefined[name]; ok {
			macros[name] = value
		}
	}
	if isCUDA(source.Path) {
		macros["__CUDACC__"] = "1"
		for _, keyword := range cudaKeywords {
			macros[keyword] = ""
		}
	}
	for flag := range compdb.Flags(source.Flags) {
		name, value, hasValue := strings.Cut(flag.Value, "=")
		switch {
		case flag.Name == "-U":
			delete(macros, name)
		case flag.Name == "-D" && hasValue:
			macros[name] = value
		case flag.Name == "-D":
			macros[name] = "1"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		defines = append(defines, name+" "+macros[name])
	}
	return defines
}

// HasBranches reports whether a source or a header of its has a conditional
// that is no include guard.
func (s *Side) HasBranches(source *Source) bool {
	return slices.ContainsFunc(source.closure.files, func(f *file) bool {
		parsed, _ := s.parse(f)
		return slices.ContainsFunc(parsed.Branches, func(b cpp.Branch) bool { return !b.IsGuard })
	})
}

// A Reader tells which files and branches of a source an analyzer reads.
type Reader func(context.Context, *Source) (cpp.Reading, error)

// Followed is the [Reader] of an analyzer that is given [cpp.Unit.Flatten].
func (s *Side) Followed(ctx context.Context, source *Source) (cpp.Reading, error) {
	unit, err := s.Follow(ctx, source)
	if err != nil {
		return nil, err
	}
	return unit.Read(), nil
}

// skips returns the lines of a file that a source's configuration leaves out.
func (s *Side) skips(ctx context.Context, source *Source, name string, read Reader) []diffgate.Gap {
	file, err := s.parseOwn(name)
	if err != nil || name == source.Path && !slices.ContainsFunc(s.pass.AddedLines(name), func(line int) bool { return !file.IsPlain(file.BranchAt(line)) }) {
		return nil
	}
	reading, err := read(ctx, source)
	if err != nil {
		return nil // the unit fails for the same reason
	}
	const remedy = "add a variant whose build reads these lines, or exclude the file"
	if !reading.Took(name, cpp.Top) {
		return []diffgate.Gap{{Path: name, Line: 1, EndLine: file.Len(), Reason: "no configuration that could be analysed includes this file", Remedy: remedy}}
	}
	var gaps []diffgate.Gap
	for line := 1; line <= file.Len(); line++ {
		branch := file.BranchAt(line)
		if reading.Took(name, branch) {
			continue
		}
		for !reading.Took(name, file.Branches[branch].Parent) {
			branch = file.Branches[branch].Parent
		}
		reason := "no configuration that could be analysed takes the branch " + file.Opening(branch)
		if last := len(gaps) - 1; last >= 0 && gaps[last].EndLine == line-1 {
			gaps[last].EndLine = line
		} else {
			gaps = append(gaps, diffgate.Gap{Path: name, Line: line, EndLine: line, Reason: reason, Remedy: remedy})
		}
	}
	return gaps
}

// WhyUnread says why no unit holds a file of the head.
func (p *Project) WhyUnread(ctx context.Context, pass *diffgate.Pass, name string) (reason, remedy string) {
	side, err := p.Side(ctx, pass)
	switch {
	case err != nil:
		return "the compile commands could not be had", "diffgate doctor says why"
	case !side.HasDatabase():
		return "there are no compile commands", howToGetDatabase
	case IsSource(name):
		return "it is not in the compile database", "generate the compile database again if the file is part of this build"
	}
	return "no source in the compile database includes it", "run the analyzer cppcheck, which reads such a file by itself"
}
