package version

import "testing"

func TestTheLinkersReleaseWins(t *testing.T) {
	if got := String(); got != "(devel)" {
		t.Errorf("a test's build is %q", got)
	}
	release = "v1.2.3"
	defer func() { release = "" }()
	if got := String(); got != "v1.2.3" {
		t.Errorf("a release's build is %q", got)
	}
}
