package sets

import "testing"

func TestSorted(t *testing.T) {
	if set := Sorted([]string{"b", "a", "b"}); len(set) != 2 || !Has(set, "a") || !Has(set, "b") || Has(set, "c") {
		t.Errorf("got %q", set)
	}
}
