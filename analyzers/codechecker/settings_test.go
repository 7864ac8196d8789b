package codechecker

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/internal/test/testkit"
	"github.com/diffgate/diffgate/internal/tool"
)

func settingsOf(root string, files testkit.Files) (*settings, error) {
	read := func(name string) ([]byte, error) {
		if text, ok := files[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
	return readSettings(Options{Config: "cc"}, repository{root, slices.Sorted(maps.Keys(files)), read})
}

func TestSettings(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "withheld")
	files := testkit.Files{
		"cc": "{\n\t\"analyze\": [\"--ctu\", \"-ecore\", \"--jobs\", \"9\", \"-i\", \"$CHECKOUT/skip\", \"-d\", \"$GITHUB_TOKEN\"," +
			"\"--analyzer-config\", \"cppcheck:libraries=posix\", \"cppcheck:cc-verbatim-args-file=${CHECKOUT}/args\"]," +
			"\"parse\": [\"--print-steps\", \"--review-status\", \"confirmed\"]}",
		"skip": "+*/third/ours.c\n-*/third\n", "args": "--suppressions-list=list", "list": "memleak",
	}
	keyIn := func(root string) string {
		t.Setenv("CHECKOUT", root)
		s, err := settingsOf(root, files)
		if err != nil {
			t.Fatal(err)
		}
		want := []string{"-e", "core", "-d", "$GITHUB_TOKEN", "--analyzer-config", "cppcheck:libraries=posix", "cppcheck:cc-verbatim-args-file=" + copyDir + "/args"}
		if diff := cmp.Diff(want, s.analyze); diff != "" || !s.ctu || len(s.statuses) != 1 || !s.skips("third/a.c") || s.skips("third/ours.c") {
			t.Errorf("got %+v; arguments (-want +got):\n%s", s, diff)
		}
		return s.key
	}
	key := keyIn("/here")
	if keyIn("/there") != key {
		t.Error("the key depends on where the repository lies")
	}
	if files["list"] = "nullPointer"; keyIn("/here") == key {
		t.Error("the key does not cover a file that the arguments lead to")
	}
}

func TestBadSettings(t *testing.T) {
	for config, want := range map[string]string{
		"analyze: --ctu":                          "must be lists",
		"analyze: [--ignore=lost]":                "lost does not exist",
		"analyze: [--saargs=../args]":             "not a file of the repository",
		"analyze: [--stats]":                      "whole project",
		"analyze: [--ctu-collect]":                "only part",
		"analyze: [--file, a.c]":                  "skip file",
		"analyze: [--ctu, --analyzers, cppcheck]": "needs clangsa",
	} {
		if _, err := settingsOf("/repo", testkit.Files{"cc": config}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want an error with %q", config, err, want)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("analyze: [-iother, --tidyargs, other, --ctu]\nparse: [--suppress=cc]", "-*/[!a-z]?\n--config-file=other")
	f.Fuzz(func(t *testing.T, config, other string) {
		s, err := settingsOf("/repo", testkit.Files{"cc": config, "other": other})
		if err != nil {
			return
		}
		s.skips("src/a.c")
		for name := range s.copies {
			if name != copyDir+"/cc" && name != copyDir+"/other" {
				t.Errorf("it would write %q", name)
			}
		}
	})
}

func TestGlobsMatchAsInPython(t *testing.T) {
	python := testkit.Need(t, "python3")
	random := rand.New(rand.NewPCG(1, 2))
	word := func(parts ...string) string {
		var text string
		for range 1 + random.IntN(4) {
			text += parts[random.IntN(len(parts))]
		}
		return path.Clean(text)
	}
	pairs := make([][2]string, 3000)
	for i := range pairs {
		pairs[i] = [2]string{word("a", "b", "/", "*", "*", "?", "[ab]", "[!a]", "[a-b]", "[]a]", "[^]", "+", "é"), word("a", "b", "/", "]", "^", "+", "é")}
	}
	input, _ := json.Marshal(pairs)
	const script = "import json, sys; from fnmatch import fnmatchcase as m\n" +
		"print(json.dumps([m(n, p) or m(n, p + '/*') for p, n in json.load(sys.stdin.buffer)]))"
	out, err := tool.Command{Args: []string{python, "-c", script}, Stdin: input}.Run(t.Context())
	var want []bool
	if err != nil || json.Unmarshal(out.Stdout, &want) != nil {
		t.Fatal(err, logOf(out))
	}
	for i, pair := range pairs {
		if match, err := globRegexp(pair[0]); err != nil || match.MatchString(pair[1]) != want[i] {
			t.Errorf("%q on %q: error %v; Python says %v", pair[0], pair[1], err, want[i])
		}
	}
}

func TestDetectAndDiagnose(t *testing.T) {
	testkit.Need(t, "CodeChecker")
	files := testkit.Files{
		".github/workflows/codechecker.yaml": "steps:\n- uses: whisperity/codechecker-analysis-action@v1\n  with:\n    ctu: true\n",
		".github/codechecker.yaml":           "analyzer: [--ignore=skips]\n",
		"skips":                              "# comment\n-/tests/unit/*\n-*/gone/*\n-*/src/*\ntests\n",
		"tests/unit/a.c":                     "\n", "src/b.c": "\n",
	}
	repo := testkit.NewRepo(t)
	repo.Write(files)
	names := slices.Sorted(maps.Keys(files))
	if _, found := Detect(repo.Dir, []string{"skips"}); found {
		t.Error("CodeChecker was detected in a project without it")
	}
	options, found := Detect(repo.Dir, names)
	if !found || !options.CTU || options.Config != ".github/codechecker.yaml" {
		t.Fatalf("detected %+v", options)
	}
	tools, advice, err := Diagnose(t.Context(), repo.Dir, names, options)
	want := []string{
		`skips: "tests" is ignored; a line is + or - and then a pattern`,
		`skips: "-/tests/unit/*" matches no file of the repository; patterns match absolute paths, so write "-*/tests/unit/*"`,
		`skips: "-*/gone/*" matches no file of the repository`,
	}
	if diff := cmp.Diff(want, advice); diff != "" || err != nil || !strings.Contains(tools, "CodeChecker 6.") {
		t.Errorf("tools %q, error %v, advice (-want +got):\n%s", tools, err, diff)
	}
}
