package toolchain

import (
	"go/build"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/cache"
)

// A Configuration decides which files are built. It can be compared.
type Configuration struct {
	GOOS, GOARCH string
	Cgo          bool
	tags         string // sorted, between commas
}

// ConfigurationOf returns the configuration of a context.
func ConfigurationOf(context *build.Context) Configuration {
	return Configuration{GOOS: context.GOOS, GOARCH: context.GOARCH, Cgo: context.CgoEnabled}.WithTags(context.BuildTags)
}

// Tags returns the build tags, sorted.
func (c Configuration) Tags() []string {
	return strings.FieldsFunc(c.tags, func(r rune) bool { return r == ',' })
}

// WithTags returns the configuration with other tags in place of its own.
func (c Configuration) WithTags(tags []string) Configuration {
	c.tags = strings.Join(slices.Compact(slices.Sorted(slices.Values(tags))), ",")
	return c
}

// Port returns a name such as linux/amd64.
func (c Configuration) Port() string { return c.GOOS + "/" + c.GOARCH }

// String returns a name such as "linux/amd64, no cgo, tags audit,paid".
func (c Configuration) String() string {
	name := c.Port() + ", no cgo"
	if c.Cgo {
		name = c.Port() + ", cgo"
	}
	if c.tags != "" {
		name += ", tags " + c.tags
	}
	return name
}

// Apply returns a toolchain's context, changed to the configuration.
func (c Configuration) Apply(context build.Context) build.Context {
	if c.GOARCH != context.GOARCH { // a level, such as amd64.v2, is of one architecture
		isLevel := func(tag string) bool { return strings.HasPrefix(tag, context.GOARCH+".") }
		context.ToolTags = slices.DeleteFunc(slices.Clone(context.ToolTags), isLevel)
	}
	context.GOOS, context.GOARCH, context.CgoEnabled, context.BuildTags = c.GOOS, c.GOARCH, c.Cgo, c.Tags()
	return context
}

// Difference returns what turns another configuration into this one, as a
// target. Its tags are all of this one's.
func (c Configuration) Difference(from Configuration) Target {
	target := Target{Tags: c.Tags()}
	if c.Port() != from.Port() {
		target.GOOS, target.GOARCH = c.GOOS, c.GOARCH
	}
	// For another system the go command itself turns cgo off.
	if c.Cgo != (from.Cgo && target.GOOS == "") {
		target.Cgo = &c.Cgo
	}
	return target
}

// In returns the same go command, set up for a configuration.
func (t *Toolchain) In(c Configuration) *Toolchain {
	own := ConfigurationOf(&t.Context)
	if c == own {
		return t
	}
	other := *t
	other.Context, other.IsForeign = c.Apply(t.Context), c.Port() != own.Port()
	other.ID = cache.NewKey("go configuration").Add(t.ID, c.String()).String()
	if platform := c.WithTags(nil); platform != own.WithTags(nil) {
		other.PlatformID = cache.NewKey("go platform").Add(t.PlatformID, platform.String()).String()
		// Flags such as -race are for this system.
		other.env = slices.Concat(t.env, Target{GOOS: c.GOOS, GOARCH: c.GOARCH, Cgo: &c.Cgo}.Environ(), []string{"GOFLAGS=" + t.neutralFlags})
	}
	return &other
}
