package pair

import "testing"

func TestWorsening(t *testing.T) {
	const scanf, printf = "%u in format string (no. 1) requires 'unsigned int *' but the argument type is ", "format '%u' expects argument of type 'unsigned int', but argument 2 has type "
	for name, test := range map[string]struct {
		was, now Finding
		isWorse  bool
	}{
		"unchanged":            {Finding{Fails: true, Possible: true}, Finding{Fails: true, Possible: true}, false},
		"becomes certain":      {Finding{Possible: true}, Finding{}, true},
		"becomes possible":     {Finding{}, Finding{Possible: true}, false},
		"rises to fail-on":     {Finding{}, Finding{Fails: true}, true},
		"falls below fail-on":  {Finding{Fails: true}, Finding{}, false},
		"target narrows":       {Finding{Message: scanf + "'signed int *'."}, Finding{Message: scanf + "'char *'."}, true},
		"target widens again":  {Finding{Message: scanf + "'char *'."}, Finding{Message: scanf + "'signed int *'."}, false},
		"target gets a name":   {Finding{Message: scanf + "'signed int *'."}, Finding{Message: scanf + "'count * {aka signed int *}'."}, false},
		"argument widens":      {Finding{Message: printf + "'int'"}, Finding{Message: printf + "'off_t' {aka 'long int'}"}, true},
		"argument gets a name": {Finding{Message: printf + "'int'"}, Finding{Message: printf + "'count' {aka 'int'}"}, false},
		"size was wrong":       {Finding{Message: printf + "'long int'"}, Finding{Message: printf + "'long long int'"}, false},
		"no format":            {Finding{Message: "comparison of 'int' and 'unsigned int'"}, Finding{Message: "comparison of 'int' and 'unsigned long'"}, false},
	} {
		if got := worsening(&test.was, &test.now); (got != "") != test.isWorse {
			t.Errorf("%s: got %q, want worse: %t", name, got, test.isWorse)
		}
	}
}
