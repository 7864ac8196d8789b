package cpp

// Steering finds the macros that switch a branch on. It walks the unit, and at
// each conditional on the way to the goal tries the fewest changes to the names
// in its conditions that make the wanted branch the one taken. Those names are
// then pinned: no #define or #undef in the code moves them, so that a branch
// which config.h switches off is reached too. A pin may also turn an earlier
// conditional, so only a second walk with the pins shows what they really read.

import (
	"slices"
	"strconv"
	"strings"
)

// A Pin fixes a macro for a whole unit.
type Pin struct {
	Name       string
	Value      string // empty for one that is not defined
	IsFunction bool
}

// Flag returns the pin as a compiler's option.
func (p Pin) Flag() string {
	switch {
	case p.Value == "":
		return "-U" + p.Name
	case p.Value == "1" && !p.IsFunction:
		return "-D" + p.Name
	}
	return "-D" + p.head() + "=" + p.Value
}

func (p Pin) head() string {
	if p.IsFunction {
		return p.Name + "(...)"
	}
	return p.Name
}

func (w *walker) pin(name string) *Pin {
	if i := slices.IndexFunc(w.pins, func(p Pin) bool { return p.Name == name }); i >= 0 {
		return &w.pins[i]
	}
	return nil
}

// A Goal is a branch that should be read.
type Goal struct {
	Path   string
	Branch int
}

// Steer returns pins with which the unit reads the last of some goals, by way
// of the others. It reports false if it finds none, as for "#if 0".
func (u Unit) Steer(goals []Goal) ([]Pin, bool) {
	w := u.walk(nil, goals)
	goal := goals[len(goals)-1]
	// Code for another system is best read without this one's macros.
	for _, u.Pins = range [][]Pin{w.onOneSystem(), w.pins} {
		if u.Read().Took(goal.Path, goal.Branch) {
			return u.Pins, true
		}
	}
	return nil, false
}

var otherSystems = strings.Fields(`_WIN32 _WIN64 WIN32 _MSC_VER __MINGW32__ __CYGWIN__ __APPLE__ __FreeBSD__ __NetBSD__ __OpenBSD__
	__DragonFly__ __sun _AIX __MVS__ __HAIKU__ __QNX__ __hpux`)

func (w *walker) onOneSystem() []Pin {
	pins := slices.Clone(w.pins)
	if slices.ContainsFunc(pins, func(p Pin) bool { return p.Value != "" && slices.Contains(otherSystems, p.Name) }) {
		for _, name := range []string{"__linux__", "__linux"} {
			if w.pin(name) == nil && w.macros[name] != nil {
				pins = append(pins, Pin{Name: name})
			}
		}
	}
	return pins
}

// steer pins macros so that the conditional which starts with a branch leads to
// a goal, if one lies in it.
func (w *walker) steer(h *Header, first int) {
	for _, goal := range w.goals {
		if goal.Path != h.Path || w.reading.Took(goal.Path, goal.Branch) {
			continue
		}
		for wanted := goal.Branch; wanted != Top; wanted = h.Branches[wanted].Parent {
			var conditions []string // the wanted one, then those that must fail
			start := wanted
			for b := wanted; b != Top; b = h.Branches[b].Previous {
				conditions, start = append(conditions, h.Branches[b].Condition), b
			}
			if start == first {
				w.solve(h, conditions)
				return
			}
		}
	}
}

// The search for pins is exhaustive, so it is bounded.
const (
	maxPins   = 4 // for one conditional
	maxTrials = 20_000
)

func (w *walker) solve(h *Header, conditions []string) {
	choices, trials := w.choices(h, conditions), 0
	var try func(choices []Pin, more int) bool
	try = func(choices []Pin, more int) bool {
		if trials++; more == 0 {
			return w.holds(h, conditions[0]) && !slices.ContainsFunc(conditions[1:], func(c string) bool { return w.holds(h, c) })
		}
		for i, pin := range choices {
			if w.pin(pin.Name) != nil || trials > maxTrials {
				continue
			}
			if w.pins = append(w.pins, pin); try(choices[i+1:], more-1) {
				return true
			}
			w.pins = w.pins[:len(w.pins)-1]
		}
		return false
	}
	for count := 0; count <= maxPins && !try(choices, count); {
		count++
	}
}

// CXX is the macro whose pin makes a unit C++.
const CXX = "__cplusplus"

// unpinned are the names of other languages, and those with which code is
// hidden from an analyzer on purpose.
var unpinned = []string{"defined", CXX, "__ASSEMBLER__", "__ASSEMBLY__", "__OBJC__", "RC_INVOKED", "__CPPCHECK__", "__cppcheck__", "__clang_analyzer__"}

// choices lists the pins that could matter to some conditions: each name
// undefined or 1, and, where its value is used, at and around each number.
func (w *walker) choices(h *Header, conditions []string) (choices []Pin) {
	all := slices.Collect(tokens(strings.Join(conditions, " ; ") + " ;"))
	values := []string{"0"}
	for _, token := range all {
		if m := w.lookup(token); m != nil {
			token = trim(m.body)
		}
		if token != "" && isDigit(token[0]) {
			for _, value := range []int64{literal(token), literal(token) + 1, literal(token) - 1} {
				values = append(values, strconv.FormatInt(value, 10))
			}
		}
	}
	values = append(values, "999999999")
	add := func(pin Pin) {
		if !slices.Contains(choices, pin) {
			choices = append(choices, pin)
		}
	}
	for i, name := range all {
		if name == CXX && w.lookup(CXX) == nil && !strings.HasSuffix(h.Path, ".c") {
			add(Pin{Name: CXX, Value: "201703L"}) // a header of C may serve C++ too
		}
		if !isName(name) || slices.Contains(unpinned, name) {
			continue
		}
		pin := Pin{Name: name, IsFunction: all[i+1] == "("}
		if w.lookup(name) != nil {
			add(pin)
		}
		pin.Value = "1"
		add(pin)
		if !slices.Contains(all[max(i-2, 0):i], "defined") {
			for _, pin.Value = range values {
				add(pin)
			}
		}
	}
	return choices
}
