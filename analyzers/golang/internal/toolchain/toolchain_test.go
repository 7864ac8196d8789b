package toolchain

import (
	"go/build"
	"slices"
	"testing"
)

func TestRelease(t *testing.T) {
	for name, want := range map[string]string{"go1.26.1": "go1.26.1", "devel go1.27-abc": "go1.27", "go1.26.1 X:nodwarf5": "go1.26.1"} {
		if got := release(name); got != want {
			t.Errorf("release(%q) = %q, want %q", name, got, want)
		}
	}
	if IsTooNew("go1.21.99") || IsTooNew(ownRelease()) || !IsTooNew("go1.999") {
		t.Error("only a newer language is too new")
	}
}

func TestTagsAreASet(t *testing.T) {
	linux := Configuration{GOOS: "linux", GOARCH: "amd64"}
	tagged := linux.WithTags([]string{"paid", "audit", "paid"})
	if tagged != linux.WithTags([]string{"audit", "paid"}) || tagged.String() != "linux/amd64, no cgo, tags audit,paid" {
		t.Errorf("got %s", tagged)
	}
}

func TestAnotherArchitectureDropsTheLevel(t *testing.T) {
	own := build.Context{GOOS: "linux", GOARCH: "amd64", ToolTags: []string{"amd64.v1", "goexperiment.x"}}
	other := Configuration{GOOS: "darwin", GOARCH: "arm64"}.Apply(own)
	if other.GOOS != "darwin" || !slices.Equal(other.ToolTags, []string{"goexperiment.x"}) || own.ToolTags[0] != "amd64.v1" {
		t.Errorf("got %+v from %+v", other, own)
	}
}

func TestDifference(t *testing.T) {
	own := Configuration{GOOS: "linux", GOARCH: "amd64", Cgo: true}
	for other, want := range map[Configuration][]string{
		own:                                {},
		{GOOS: "linux", GOARCH: "amd64"}:   {"CGO_ENABLED=0"},
		{GOOS: "windows", GOARCH: "amd64"}: {"GOOS=windows", "GOARCH=amd64"},
	} {
		if got := other.Difference(own).Environ(); !slices.Equal(got, want) {
			t.Errorf("%s needs %q, want %q", other, got, want)
		}
	}
}

func TestTagsKeepThePlatformsID(t *testing.T) {
	own := &Toolchain{ID: "own", PlatformID: "linux", Context: build.Context{GOOS: "linux", GOARCH: "amd64"}}
	tagged := own.In(ConfigurationOf(&own.Context).WithTags([]string{"paid"}))
	if tagged.ID == own.ID || tagged.PlatformID != own.PlatformID || tagged.IsForeign {
		t.Errorf("with a tag: %+v", tagged)
	}
	if windows := own.In(Configuration{GOOS: "windows", GOARCH: "amd64"}); windows.PlatformID == own.PlatformID || !windows.IsForeign {
		t.Errorf("for Windows: %+v", windows)
	}
}
