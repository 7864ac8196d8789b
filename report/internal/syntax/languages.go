package syntax

import (
	"path"
	"strings"
	"sync"
)

// A Language holds the little that the scanner needs to know.
type Language struct {
	LineComment string // empty for plain text

	blockComments bool   // /* ... */
	directives    bool   // #include
	variables     bool   // $name and ${name}
	keys          bool   // name: at the start of a line
	quotes        string // what starts and ends a string
	wordBytes     string // allowed inside a word, besides letters, digits and _
	keywords      map[string]bool
}

// ForPath returns the language of a file, or plain text.
func ForPath(file string) *Language {
	name := strings.ToLower(path.Base(file))
	if extension := path.Ext(name); extension != "" {
		return Named(extension[1:])
	}
	if name == "makefile" || name == "dockerfile" {
		return Named("sh")
	}
	return Named("")
}

// Named returns the language with a file extension, such as "go", or plain text.
func Named(extension string) *Language {
	if language, ok := languages()[extension]; ok {
		return language
	}
	return &Language{}
}

var languages = sync.OnceValue(func() map[string]*Language {
	byExtension := map[string]*Language{}
	add := func(extensions string, language Language, keywords string) {
		language.keywords = map[string]bool{}
		for keyword := range strings.FieldsSeq(keywords) {
			language.keywords[keyword] = true
		}
		for extension := range strings.FieldsSeq(extensions) {
			byExtension[extension] = &language
		}
	}
	add("go", Language{LineComment: "//", blockComments: true, quotes: "\"'`"},
		`break case chan const continue default defer else fallthrough false for func go goto if import
		interface iota map nil package range return select struct switch true type var`)
	add("c h cc cpp cxx c++ hh hpp hxx h++ inc inl ipp tcc cu cuh m mm",
		Language{LineComment: "//", blockComments: true, directives: true, quotes: `"'`},
		`NULL auto bool break case catch char class const constexpr continue default delete do double else enum
		explicit extern false float for friend goto if inline int long namespace new noexcept nullptr operator
		override private protected public register restrict return short signed size_t sizeof static struct switch
		template this throw true try typedef typename union unsigned using virtual void volatile while`)
	add("js jsx mjs cjs ts tsx java kt cs swift rs scala php",
		Language{LineComment: "//", blockComments: true, quotes: "\"'`"},
		`async await break case catch class const continue default do else enum export extends false finally fn for
		fun function if impl implements import interface let match mut new null private protected pub public return
		static struct switch this throw true try use val var void while`)
	add("py pyi rb", Language{LineComment: "#", quotes: `"'`},
		`False None True and as assert async await break class continue def del elif else end except finally for
		from global if import in is lambda not or pass raise return try while with yield`)
	add("sh bash dash ksh zsh bats mk", Language{LineComment: "#", variables: true, quotes: `"'`, wordBytes: "-"},
		`case do done elif else esac exit export fi for function if in local readonly return then until while`)
	add("yaml yml toml", Language{LineComment: "#", variables: true, keys: true, quotes: `"'`, wordBytes: "-."},
		`false null true`)
	return byExtension
})
