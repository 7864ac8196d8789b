package scratch

import (
	"os"
	"testing"
	"time"
)

func TestLaterRunRemovesOnlyAbandonedAreas(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var live, killed, later Area
	for _, area := range []*Area{&live, &killed, &later} {
		if _, err := area.Dir(); err != nil {
			t.Fatal(err)
		}
		if area == &killed {
			_ = killed.lock.Close()
		}
		past := time.Now().Add(-time.Minute)
		if err := os.Chtimes(area.dir, past, past); err != nil {
			t.Fatal(err)
		}
	}
	later.Remove()
	for area, want := range map[*Area]bool{&live: true, &killed: false, &later: false} {
		if _, err := os.Stat(area.dir); (err == nil) != want {
			t.Errorf("%s exists: %t, want %t", area.dir, err == nil, want)
		}
	}
	live.Remove()
}
