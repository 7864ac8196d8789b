package program

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/syntax"
)

// ChangedContracts lists the names that two versions of a file both offer, and
// that other files can no longer treat alike: a macro that jumps differently,
// or a function that starts to return, to allocate or to free.
func ChangedContracts(before, after *Source) (names []string) {
	macros := map[string][]*syntax.Macro{}
	for _, m := range before.Macros {
		macros[m.Name] = append(macros[m.Name], m)
	}
	for _, m := range after.Macros {
		isSame := func(old *syntax.Macro) bool { return old.Text() == m.Text() }
		if olds := macros[m.Name]; len(olds) > 0 && !slices.ContainsFunc(olds, isSame) && (isFlowMacro(m) || slices.ContainsFunc(olds, isFlowMacro)) {
			names = append(names, m.Name)
		}
	}
	prototypes := map[string]string{}
	for _, f := range before.Prototypes {
		prototypes[f.Name] = f.Text()
	}
	for _, f := range after.Prototypes {
		if old, ok := prototypes[f.Name]; ok && old != f.Text() && before.neverReturns(f.Name) && !after.neverReturns(f.Name) {
			names = append(names, f.Name)
		}
	}
	for _, f := range after.Functions {
		olds := before.Defines(f.Name)
		isPrivate := strings.HasSuffix(after.Path, ".c") && slices.Contains(f.Signature().Words, "static")
		if len(olds) == 1 && !isPrivate && olds[0].Text() != f.Text() && olds[0].contract() != f.contract() {
			names = append(names, f.Name)
		}
	}
	return names
}

func isFlowMacro(m *syntax.Macro) bool {
	return slices.ContainsFunc(m.Words(), func(word string) bool { return isFlowWord(word) || isNoReturnWord(word) })
}

// contract spells out what the function's callers own and lose.
func (f *Function) contract() string {
	contract := fmt.Sprint(f.result(deepest - 1).Fresh)
	for i, param := range f.Graph().Params {
		for _, freed := range f.freedOf(param, deepest-1) {
			if freed.Member == "" {
				contract += fmt.Sprint(" frees ", i, freed.When)
			}
		}
	}
	return contract
}
