// Package page renders the frame that every page shares, and the report of
// one result. The HTML file and the service are both made of these.
//
// A page loads nothing: its one style sheet and one script are inline, and
// its content security policy allows those two by hash. All that comes from a
// result is untrusted, and passes through html/template or [writeText].
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io/fs"
	"strings"
	"sync"
)

//go:embed assets/*.css assets/*.js templates/*.html
var files embed.FS

// A Frame is what surrounds a page's content.
type Frame struct {
	Title string

	// The rest is for the service.
	Home     string // the address behind the product's name
	Trail    []Link // from the repository down to this page
	SignedIn bool
}

// A Link is a text with an address, which may be empty.
type Link struct {
	Text, URL string
	Current   bool
}

// Templates returns a new set with "head" and "foot", which take a [Frame],
// and the small parts that pages share.
func Templates() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(inline().style) },
		"script": func() template.JS { return template.JS(inline().script) },
		"policy": Policy,
		"number": Number,
		"count":  Count,
		"text":   text,
		"status": Status,
	}).ParseFS(files, "templates/frame.html"))
}

// Policy returns the content security policy of every page.
func Policy() string { return inline().policy }

type assets struct{ style, script, policy string }

var inline = sync.OnceValue(func() assets {
	style, script := concatenate("assets/*.css"), concatenate("assets/*.js")
	return assets{style, script, "default-src 'none'; style-src " + hashSource(style) +
		"; script-src " + hashSource(script) + "; img-src 'self' data:; base-uri 'none'; form-action 'self'"}
})

func concatenate(pattern string) string {
	var all strings.Builder
	names, _ := fs.Glob(files, pattern) // the pattern and the files are built in
	for _, name := range names {
		content, _ := files.ReadFile(name)
		all.Write(content)
	}
	// A checkout may have CRLF, which a browser drops before it hashes.
	return strings.ReplaceAll(all.String(), "\r", "")
}

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
