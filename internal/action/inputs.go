package action

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Inputs are the Action's inputs, which action.yml describes.
type Inputs struct {
	FailOn, Analyzers, Config, ConfigFrom, Base, Head, Variant, Shard string

	Settings                         []string // as KEY=VALUE
	Merge, CommentFrom, Dir          string
	Token, Publish                   string
	Server, ServerToken              string
	CacheURL, CacheToken             string
	LongLivedBranches                string
	CodeCheckerVersion, LLVMVersion  string
	All, SARIF, UploadSARIF, Install bool
	Jobs                             int
	Artifact, Cache, Triage          bool

	// Name tells this job from others on the same commit. It leaves out the
	// variant, which the result itself names.
	Name string

	matrix string
}

// ParseInputs reads the contexts inputs and matrix, both as JSON.
func ParseInputs(inputsJSON, matrixJSON string, onDefaultBranch bool) (*Inputs, error) {
	var values map[string]string
	if err := json.Unmarshal([]byte(inputsJSON), &values); err != nil {
		return nil, errors.New("this command is a step of diffgate's GitHub Action: use diffgate check")
	}
	text := func(name string) string { return strings.TrimSpace(values[name]) }
	var faults []error
	expect := func(name, pattern, what string) string {
		if !regexp.MustCompile(`^(` + pattern + `)?$`).MatchString(text(name)) {
			faults = append(faults, fmt.Errorf("the input %s is %q, not %s", name, text(name), what))
		}
		return text(name)
	}
	flag := func(name string) bool {
		return strings.EqualFold(expect(name, "(?i)true|false", "true or false"), "true")
	}

	all := strings.ToLower(expect("all", "(?i)true|false|auto", "true, false or auto"))
	in := &Inputs{
		Config: text("config"), Base: text("base"), Head: text("head"),
		Analyzers: strings.Join(Words(text("analyzers")), ","), Variant: text("variant"), Shard: text("shard"),
		Merge: text("merge"), CommentFrom: text("comment-from"), Dir: cmp.Or(text("working-directory"), "."),
		Token: text("token"), Publish: text("publish"), Server: text("server"), ServerToken: text("server-token"),
		CacheURL: text("cache-url"), CacheToken: text("cache-token"), LongLivedBranches: text("long-lived-branches"),
		FailOn:             expect("fail-on", "error|warning|note|never", "error, warning, note or never"),
		ConfigFrom:         expect("config-from", "head|base", "head or base"),
		LLVMVersion:        expect("llvm-version", `\d+`, "a major version such as 19"),
		CodeCheckerVersion: strings.TrimPrefix(expect("codechecker-version", `v?\d+(\.\d+)*`, "a release such as 6.28.2"), "v"),
		UploadSARIF:        flag("upload-sarif"), Install: flag("install"), Artifact: flag("artifact"), Cache: flag("cache"), Triage: flag("triage"),
		matrix: matrixJSON,
	}
	in.Jobs, _ = strconv.Atoi(expect("jobs", `\d{1,4}`, "a number"))
	in.SARIF = flag("sarif") || in.UploadSARIF
	in.All = in.SARIF || all == "true" || all == "auto" && onDefaultBranch
	in.Name = cmp.Or(text("name"), in.defaultName())

	for line := range strings.Lines(values["set"]) {
		if setting := strings.TrimSpace(line); setting != "" {
			in.Settings = append(in.Settings, setting)
		}
	}
	if onGap := expect("on-gap", "auto|any|never", "auto, any or never"); onGap != "" {
		in.Settings = append(in.Settings, "on-gap="+onGap)
	}
	for _, s := range [][2]string{{"build-command", "c.build"}, {"logfile", "c.compile-commands"}, {"codechecker-config", "c.codechecker.config"}} {
		if value := text(s[0]); value != "" {
			in.Settings = append(in.Settings, s[1]+"="+value)
		}
	}
	if text("ctu") != "" {
		in.Settings = append(in.Settings, "c.codechecker.ctu="+strconv.FormatBool(flag("ctu")))
	}

	modes := slices.DeleteFunc([]string{"shard", "merge", "comment-from"}, func(name string) bool { return text(name) == "" })
	if len(modes) > 1 {
		faults = append(faults, fmt.Errorf("the inputs %s belong in different jobs", strings.Join(modes, " and ")))
	}
	if text("on-gap") != "" && in.Merge != "" {
		faults = append(faults, errors.New("the input on-gap belongs to the shards, whose parts carry it to the merge"))
	}
	if in.Server != "" && in.CommentFrom != "" {
		faults = append(faults, errors.New("the input server does not go with comment-from, whose results are untrusted"))
	}
	return in, errors.Join(faults...)
}

// CheckArguments returns the arguments of diffgate check that the inputs stand for.
func (in *Inputs) CheckArguments() []string {
	args := []string{"--all=" + strconv.FormatBool(in.All), "--jobs=" + strconv.Itoa(in.Jobs)}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, "--"+flag+"="+value)
			}
		}
	}
	add("base", in.Base)
	add("head", in.Head)
	add("config", in.Config)
	add("config-from", in.ConfigFrom)
	add("set", in.Settings...)
	add("analyzers", in.Analyzers)
	add("variant", Words(in.Variant)...)
	add("shard", in.Shard)
	add("fail-on", in.FailOn)
	add("cache-url", in.CacheURL)
	return args
}

// Words splits a list at commas and white space.
func Words(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func (in *Inputs) defaultName() string {
	var matrix map[string]any
	_ = json.Unmarshal([]byte(in.matrix), &matrix) // there may be none
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(matrix)) {
		if value := fmt.Sprint(matrix[key]); value != in.Variant && value != in.Analyzers {
			parts = append(parts, value)
		}
	}
	return strings.TrimSpace(strings.Join(append(parts, in.Analyzers), " "))
}

// ArtifactName is unique to a leg of a job's matrix, and holds only what
// GitHub allows in the name of an artifact.
func (in *Inputs) ArtifactName(job string) string {
	return "diffgate-" + slug(job, in.Name, in.Variant, in.Shard) + "-" + digest(job, in.Name, in.Variant, in.Shard, in.matrix, in.Dir)
}

// CacheKeys returns the key under which a run saves its results, and the
// prefixes of those that it may start from, the closest first. None depends on
// the event or the workflow, so a push to the default branch serves pull
// requests. Any entry is safe to restore, since results are stored by content.
func (in *Inputs) CacheKeys(platform, run string) (key string, prefixes []string) {
	onPlatform := "diffgate-results-" + platform + "-"
	ofJob := onPlatform + digest(in.Name, in.Variant, in.Shard, in.Dir) + "-"
	return ofJob + run, []string{ofJob, onPlatform}
}

func slug(parts ...string) string {
	words := regexp.MustCompile(`[A-Za-z0-9_.]+`).FindAllString(strings.Join(parts, " "), -1)
	text := strings.Join(words, "-")
	return text[:min(len(text), 80)]
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:4])
}
