package ci

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/ci/internal/pipeline"
	"github.com/diffgate/diffgate/analyzers/ci/internal/recipe"
	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// A digest is what listing the units needs from a file's contents.
type digest struct {
	Shebang  bool     // the first line names a shell
	Pipefail bool     // a script that it sources may run under pipefail
	Sources  []string // see [shell.SourcedPaths]
	Uses     []string // the other files that its kind can name
	Make     recipe.Make
}

// A candidate is a file with the kind that it is read as.
type candidate struct {
	diffgate.File
	kind kind
}

func (c candidate) digestKey() string { return c.ID + " " + string(c.kind) }

const storedDigests = cache.Table[map[string]digest]("ci digests")

// survey returns the digests of files, by digestKey.
//
// The cache holds them in 16 batches, cut by object id. So a warm run loads 16
// entries, however many files there are, and an edit has an eighth of the files
// read again at most.
func survey(pass *diffgate.Pass, files []candidate) (map[string]digest, error) {
	batches := map[byte][]candidate{}
	for _, file := range files {
		last := file.ID[len(file.ID)-1]
		batches[last] = append(batches[last], file)
	}
	digests := map[string]digest{}
	for _, batch := range batches {
		slices.SortFunc(batch, func(a, b candidate) int { return strings.Compare(a.digestKey(), b.digestKey()) })
		key := cache.NewKey("ci digests")
		for _, file := range batch {
			key.Add(file.digestKey())
		}
		found, err := storedDigests.Memo(pass, key.String(), func() (map[string]digest, error) { return digestsOf(pass.Tree, batch) })
		if err != nil {
			return nil, err
		}
		maps.Copy(digests, found)
	}
	return digests, nil
}

// digestsOf leaves out those that are empty, as most are.
func digestsOf(tree *diffgate.Tree, files []candidate) (map[string]digest, error) {
	digests := map[string]digest{}
	for _, file := range files {
		d, err := digestOf(tree, file)
		if err != nil {
			return nil, err
		}
		if d.Shebang || d.Pipefail || d.Sources != nil || d.Uses != nil || d.Make != (recipe.Make{}) {
			digests[file.digestKey()] = d
		}
	}
	return digests, nil
}

// maxSniffed is the size past which a file is not opened for its first line.
const maxSniffed = 16 << 20

func digestOf(tree *diffgate.Tree, file candidate) (d digest, err error) {
	if file.Size > maxSniffed || file.kind == kindDockerfile {
		return d, nil
	}
	data, err := tree.Read(file.Path)
	if err != nil {
		return d, err
	}
	if file.kind == kindUnknown {
		if _, d.Shebang = shell.Invoke(shell.Shebang(decode.Text(data[:min(len(data), 512)]))); !d.Shebang {
			return d, nil
		}
	}
	if file.Size > maxFileSize {
		return d, nil
	}
	contents := decode.Text(data)
	if file.kind == kindMakefile {
		makefile := recipe.ParseMakefile(contents)
		return digest{Uses: makefile.Includes, Make: makefile.Make}, nil
	}
	d.Sources = shell.SourcedPaths(contents)
	d.Pipefail = strings.Contains(contents, "pipefail") || file.kind == kindGitLab || file.kind == kindCircleCI ||
		(file.kind == kindWorkflow || file.kind == kindAction) && strings.Contains(contents, "shell: bash")

	var uses func(*pipeline.Document) []string
	switch {
	case file.kind == kindWorkflow && strings.Contains(contents, "./"):
		uses = (*pipeline.Document).LocalUses
	case file.kind == kindAction:
		uses = (*pipeline.Document).ActionFiles
	case file.kind == kindGitLab:
		uses = (*pipeline.Document).Includes
	default:
		return d, nil
	}
	// Why a file does not parse is for its analysis to say.
	if document, err := pipeline.Parse(contents); err == nil {
		d.Uses = uses(document)
	}
	return d, nil
}

// findSourced guesses which file a script sources. What a variable before the
// path holds is not known; it is mostly the script's folder or one above it.
func findSourced(tree *diffgate.Tree, script, spelled string) (diffgate.File, bool) {
	for dir := path.Dir(script); ; dir = path.Dir(dir) {
		if file, ok := tree.Lookup(path.Join(dir, spelled)); ok && !file.Ignored && file.Size <= maxFileSize {
			return file, true
		}
		if dir == "." {
			return diffgate.File{}, false
		}
	}
}
