package diffgate

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/source"
)

// identify gives each defect its function, fingerprint and line hash.
func (p *pairing) identify() error {
	for _, side := range sides {
		for inFile := range runsOf(p.defects[side], func(d *defect) string { return d.Path }) {
			fingerprint(p.files.get(side, inFile[0].Path).on(side), inFile)
			if side == SideBase {
				continue
			}
			data, err := p.read(side, inFile[0].Path)
			if err != nil {
				return err
			}
			hashes := source.LineHashes(data)
			for _, d := range inFile {
				d.LineHash = hashes[min(max(d.Line, 1), len(hashes))-1]
			}
		}
	}
	return nil
}

// fingerprint hashes each defect's rule, file, function and statement, and
// which of the function's equal statements that is. Other findings take no
// part unless they are at the very same place, so --all does not change it.
func fingerprint(text *source.File, defects []*defect) {
	ordinals := statementOrdinals(text)
	seen := map[string]int{}
	for _, d := range defects {
		function := ""
		if f := text.FunctionAt(d.Line); f != nil {
			function = f.Name
		}
		key := cache.NewKey("finding").Add("rule", d.Analyzer, d.Rule).Add("place", d.Path, function)
		if statement, token := text.At(d.Line, d.Column); statement >= 0 {
			key.Add("statement", text.Statements[statement].Code, strconv.Itoa(ordinals[statement]), strconv.Itoa(token))
		} else {
			key.Add("line", strings.Fields(text.Line(d.Line))...)
		}
		place := key.String()
		seen[place]++
		d.Fingerprint = key.Add("count", strconv.Itoa(seen[place])).String()[:32]
		d.Function = cmp.Or(d.Function, function)
	}
}

func statementOrdinals(text *source.File) []int {
	type inFunction struct{ function, code string }
	counts := map[inFunction]int{}
	ordinals := make([]int, len(text.Statements))
	for i, statement := range text.Statements {
		key := inFunction{code: statement.Code}
		if statement.Function >= 0 {
			key.function = text.Functions[statement.Function].Name
		}
		ordinals[i] = counts[key]
		counts[key]++
	}
	return ordinals
}
