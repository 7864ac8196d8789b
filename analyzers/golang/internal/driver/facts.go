package driver

import (
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/objectpath"
)

// In a summary, facts are sorted lines of text. A package's section starts
// with its path and ends with an empty line. Each line between is a record:
// the object's path (empty for the package itself), a tab, the fact's type as
// an index into the suite's, a tab, and the value.

// A factSet holds the facts known while one package is analysed. A type of
// fact belongs to one pass, so passes can use their tables concurrently.
type factSet struct {
	suite    *Suite
	tables   map[reflect.Type]factTable
	imported map[string][]string // records by package, to pass on
}

type factTable struct {
	objects  map[types.Object]analysis.Fact
	packages map[*types.Package]analysis.Fact
}

func importFacts(suite *Suite, imports []Import, known map[string]*types.Package) *factSet {
	s := &factSet{suite: suite, tables: map[reflect.Type]factTable{}, imported: map[string][]string{}}
	for _, t := range suite.factTypes {
		s.tables[t] = factTable{map[types.Object]analysis.Fact{}, map[*types.Package]analysis.Fact{}}
	}
	direct := map[string]bool{}
	for _, imp := range imports {
		direct[imp.Path] = true
	}
	seen := map[string]bool{}
	for _, imp := range imports {
		_, text := imp.Summary.parts()
		for section := range strings.SplitSeq(text, "\n\n") {
			owner, records, _ := strings.Cut(section, "\n")
			// A direct import speaks for itself.
			if records != "" && (owner == imp.Path || !direct[owner]) && !seen[section] {
				seen[section] = true
				s.imported[owner] = slices.AppendSeq(s.imported[owner], strings.SplitSeq(records, "\n"))
			}
		}
	}
	decoded := map[string]analysis.Fact{} // few values are distinct
	for owner, records := range s.imported {
		slices.Sort(records)
		s.imported[owner] = slices.Compact(records)
		for _, record := range s.imported[owner] {
			path, value, _ := strings.Cut(record, "\t")
			if decoded[value] == nil {
				decoded[value] = suite.decodeFact(value)
			}
			s.add(known[owner], objectpath.Path(path), decoded[value])
		}
	}
	return s
}

func (s *factSet) add(pkg *types.Package, path objectpath.Path, fact analysis.Fact) {
	if path == "" {
		s.table(fact).packages[pkg] = fact
	} else if object, err := objectpath.Object(pkg, path); err == nil {
		s.table(fact).objects[object] = fact
	}
}

func (s *factSet) table(fact analysis.Fact) factTable { return s.tables[reflect.TypeOf(fact)] }

// namesWith returns the names of the objects that have a kind of fact.
func (s *factSet) namesWith(kind analysis.Fact) map[string]bool {
	names := map[string]bool{}
	for object := range s.table(kind).objects {
		names[object.Name()] = true
	}
	return names
}

// encode renders the facts about what is reachable, imported ones too: a
// caller can use a method without importing its package.
func (s *factSet) encode(own *types.Package, reachable map[string]*types.Package) (string, error) {
	records := maps.Clone(s.imported)
	var paths objectpath.Encoder
	for index, t := range s.suite.factTypes {
		facts := map[objectpath.Path]analysis.Fact{}
		if fact := s.tables[t].packages[own]; fact != nil {
			facts[""] = fact
		}
		for object, fact := range s.tables[t].objects {
			if _, isFunc := object.(*types.Func); object.Pkg() != own || isFunc && !object.Exported() {
				continue
			}
			if path, err := paths.For(object); err == nil {
				facts[path] = fact
			}
		}
		for path, fact := range facts {
			value, err := encodeFact(fact)
			if err != nil {
				return "", fmt.Errorf("cannot encode a fact of type %T: %w", fact, err)
			}
			records[own.Path()] = append(records[own.Path()], fmt.Sprintf("%s\t%d\t%s", path, index, value))
		}
	}
	slices.Sort(records[own.Path()])

	var text strings.Builder
	for _, owner := range slices.Sorted(maps.Keys(reachable)) {
		text.WriteString(owner + "\n")
		for _, record := range records[owner] {
			root := record[:strings.IndexAny(record, ".\t")]
			if root == "" || reachable[owner].Scope().Lookup(root) != nil {
				text.WriteString(record)
				text.WriteByte('\n')
			}
		}
		text.WriteByte('\n')
	}
	return text.String(), nil
}

// gobMark starts a value in gob, which go/analysis promises to facts. JSON
// comes first because gob's bytes vary from run to run, which would make
// equal summaries look different.
const gobMark = "!"

func encodeFact(fact analysis.Fact) (string, error) {
	if text, err := json.Marshal(fact); err == nil {
		back := reflect.New(reflect.TypeOf(fact).Elem()).Interface()
		if json.Unmarshal(text, back) == nil && reflect.DeepEqual(fact, back) {
			return string(text), nil
		}
	}
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(fact)
	return gobMark + base64.StdEncoding.EncodeToString(data.Bytes()), err
}

func (s *Suite) decodeFact(typed string) analysis.Fact {
	digits, value, _ := strings.Cut(typed, "\t")
	index, _ := strconv.Atoi(digits) // written by encode
	fact := reflect.New(s.factTypes[index].Elem()).Interface().(analysis.Fact)
	var err error
	if data, ok := strings.CutPrefix(value, gobMark); ok {
		err = gob.NewDecoder(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data))).Decode(fact)
	} else {
		err = json.Unmarshal([]byte(value), fact)
	}
	if err != nil {
		panic(fmt.Sprintf("a fact of type %T does not decode: %v", fact, err))
	}
	return fact
}

// bind gives a pass its functions on facts.
func (s *factSet) bind(pass *analysis.Pass) {
	copyInto := func(target, found analysis.Fact) bool {
		if found != nil {
			reflect.ValueOf(target).Elem().Set(reflect.ValueOf(found).Elem())
		}
		return found != nil
	}
	pass.ImportObjectFact = func(object types.Object, fact analysis.Fact) bool {
		return copyInto(fact, s.table(fact).objects[object])
	}
	pass.ImportPackageFact = func(pkg *types.Package, fact analysis.Fact) bool {
		return copyInto(fact, s.table(fact).packages[pkg])
	}
	pass.ExportObjectFact = func(object types.Object, fact analysis.Fact) { s.table(fact).objects[object] = fact }
	pass.ExportPackageFact = func(fact analysis.Fact) { s.table(fact).packages[pass.Pkg] = fact }
	pass.AllObjectFacts = func() (all []analysis.ObjectFact) {
		for _, kind := range pass.Analyzer.FactTypes {
			all = slices.Grow(all, len(s.table(kind).objects))
			for object, fact := range s.table(kind).objects {
				all = append(all, analysis.ObjectFact{Object: object, Fact: fact})
			}
		}
		return all
	}
	pass.AllPackageFacts = func() (all []analysis.PackageFact) {
		for _, kind := range pass.Analyzer.FactTypes {
			for pkg, fact := range s.table(kind).packages {
				all = append(all, analysis.PackageFact{Package: pkg, Fact: fact})
			}
		}
		return all
	}
}
