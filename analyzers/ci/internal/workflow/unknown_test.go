package workflow

import "testing"

func TestNearMisses(t *testing.T) {
	known := []string{"contents", "id", "pull-requests", "timeout-minutes"}
	for name, want := range map[string]bool{
		"content": true, "contnets": true, "pull_requests": true, "pul-request": true, "timeoutminutes": true, "timeout": true,
		"comments": false, "io": false, "pull-requests-x": false, "queue": false,
	} {
		if got := isNearAny(name, known); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
