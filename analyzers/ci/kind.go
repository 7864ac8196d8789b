package ci

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/text/glob"
)

// A kind says how a file is read.
type kind string

const (
	kindNone       kind = ""
	kindUnknown    kind = "unknown" // its first line decides
	kindScript     kind = "script"
	kindTemplate   kind = "template"
	kindWorkflow   kind = "workflow"
	kindAction     kind = "action"
	kindBuildkite  kind = "buildkite"
	kindGitLab     kind = "gitlab"
	kindCloudBuild kind = "cloud-build"
	kindCircleCI   kind = "circleci"
	kindMakefile   kind = "makefile"
	kindDockerfile kind = "dockerfile"
)

// isRecipe reports whether most of such a file is not shell code. Its lines are
// not counted for coverage, and what cannot be read of it is passed over.
func (k kind) isRecipe() bool { return k == kindMakefile || k == kindDockerfile }

func (o Options) validate() error {
	for _, pattern := range slices.Concat(o.Buildkite, o.GitLab, o.CloudBuild, o.CircleCI) {
		if !glob.Valid(pattern) {
			return fmt.Errorf("%q in the ci section is not a valid glob; close its brackets and braces", pattern)
		}
	}
	return nil
}

// kindOf tells what it can from a file's name.
func (o Options) kindOf(name string) kind {
	matches := func(globs []string) bool {
		return slices.ContainsFunc(globs, func(pattern string) bool { return glob.Match(pattern, name) })
	}
	switch {
	case matches(o.Buildkite):
		return kindBuildkite
	case matches(o.GitLab):
		return kindGitLab
	case matches(o.CloudBuild):
		return kindCloudBuild
	case matches(o.CircleCI):
		return kindCircleCI
	}
	switch ext := strings.ToLower(path.Ext(name)); {
	case ext == ".sh" || ext == ".bash":
		return kindScript
	case ext == ".yml" || ext == ".yaml":
		return kindOfYAML(name)
	case path.Base(name) == "cloudbuild.json":
		return kindCloudBuild
	case isTemplateName(name):
		if inner := o.kindOf(name[:len(name)-len(ext)]); inner != kindNone && inner != kindUnknown && !inner.isRecipe() {
			return kindTemplate
		}
	case ext == ".mk":
		return kindMakefile
	case isOtherLanguage(ext):
		return kindNone
	default:
		return kindOfRecipe(path.Base(name))
	}
	return kindUnknown
}

// kindOfRecipe knows names such as Makefile, Dockerfile.ci and ci.Dockerfile.
func kindOfRecipe(base string) kind {
	for part := range strings.SplitSeq(strings.ToLower(base), ".") {
		switch first, _, _ := strings.Cut(part, "-"); {
		case strings.HasSuffix(base, "ignore"):
		case first == "dockerfile" || first == "containerfile":
			return kindDockerfile
		case part == "makefile" || part == "gnumakefile":
			return kindMakefile
		}
	}
	return kindUnknown
}

func kindOfYAML(name string) kind {
	dir, base := path.Split(name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	in := func(folder string) bool { return strings.Contains("/"+dir, "/"+folder+"/") }
	switch {
	case dir == ".github/workflows/":
		return kindWorkflow
	case stem == "action":
		return kindAction
	case in(".buildkite") || stem == "buildkite" || stem == ".buildkite" || dir == "buildkite/" && strings.HasPrefix(stem, "pipeline"):
		return kindBuildkite
	case strings.HasSuffix(stem, ".gitlab-ci") || in(".gitlab-ci") || in(".gitlab/ci"):
		return kindGitLab
	case strings.HasSuffix("/"+dir, "/.circleci/"):
		return kindCircleCI
	case strings.Contains(stem, "cloudbuild") || in("cloudbuild") || in(".cloudbuild"):
		return kindCloudBuild
	}
	return kindNone
}

// isForCI reports whether a script's path says that a pipeline runs it.
func isForCI(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("/._-", r) }), func(word string) bool {
		return slices.Contains(strings.Fields("ci github gitlab buildkite circleci cirrus jenkins kokoro prow travis release publish deploy"), word)
	})
}

func isTemplateName(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".tftpl", ".gotmpl", ".template", ".erb", ".mustache", ".in":
		return true
	}
	return false
}

// isOtherLanguage spares the bulk of a repository from being opened.
func isOtherLanguage(ext string) bool {
	return ext != "" && strings.Contains(otherExtensions, " "+ext[1:]+" ")
}

const otherExtensions = " go mod sum c h cc cpp cxx hh hpp hxx inc inl cu cuh m mm s asm rs py pyi ipynb rb pl pm php " +
	"java kt scala cs swift js jsx mjs cjs ts tsx vue css scss html htm xml svg json jsonl toml ini lock proto sql tf hcl " +
	"md mdx rst adoc tex txt csv tsv po pot log golden out snap patch diff map cmake am ac m4 bzl bazel nix bats " +
	"png jpg jpeg gif webp ico pdf ttf otf woff woff2 mp3 mp4 wav zip gz tgz xz bz2 zst tar jar so a o dll exe wasm pem crt "
