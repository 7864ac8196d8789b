package symbol

// C++ cannot be read without types, so its table is coarser than that of C.
// clang lists what a unit defines, and all of the unit counts as one user of
// names. A function of another unit can be called only if its name occurs twice,
// in a declaration and in a use, and its class at least once. Constructors,
// destructors and operators are called without their names, so for those the
// class is enough.

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// wholeUnit names the definition that stands for all of a unit's code.
const wholeUnit = "(unit)"

// implicit is the name of what code calls without naming it.
const implicit = "(implicit)"

// plainFunction matches the USR of a function outside any template, as in
// c:@N@net@S@Rail@F@send#I#, up to its parameters.
var plainFunction = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^c:(?:@N@\w+)*(?:@[SU]@(\w+))*@F@(~?\w+)(.?)`)
})

// ScanCXX reads the output of "clang -E" and that of clang-extdef-mapping.
func ScanCXX(preprocessed, listing string) *Table {
	counts := map[string]int{}
	for name := range strings.FieldsFuncSeq(preprocessed, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) || r == '\\' }) {
		counts[name]++
	}
	unit := Definition{Name: wholeUnit, Uses: []string{implicit}}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		name = strings.Clone(name) // so that the whole text is not kept alive
		unit.Mentions = append(unit.Mentions, name)
		if counts[name] > 1 {
			unit.Uses = append(unit.Uses, name)
		}
	}
	table := &Table{Definitions: []Definition{unit}}
	for _, line := range slices.Sorted(strings.Lines(listing)) {
		table.Definitions = append(table.Definitions, listed(line))
	}
	return table
}

// listed reads "12:c:@F@send#I# /path". What it does not understand, such as a
// variable or a template's instance, any unit may use.
func listed(line string) Definition {
	usr, _, _ := strings.Cut(line, " /")
	if digits, rest, _ := strings.Cut(usr, ":"); digits != "c" {
		usr = rest
	}
	d := Definition{Name: implicit, Signature: usr, Uses: []string{wholeUnit}, Exported: true}
	match := plainFunction().FindStringSubmatch(usr)
	if match == nil {
		return d
	}
	d.Class = match[1]
	if name := match[2]; name != d.Class && name[0] != '~' && !strings.HasPrefix(name, "operator") && (match[3] == "#" || match[3] == "") {
		d.Name = name
	}
	return d
}
