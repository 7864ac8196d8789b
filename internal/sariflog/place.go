package sariflog

import (
	"cmp"
	"net/url"
	"path"
	"strings"
)

func (r *inRun) location(in *inLocation, rule descriptor) Location {
	region := r.region(in.Physical.Region)
	if !region.isGiven() {
		region = r.region(in.Physical.Context)
	}
	return Location{Path: r.path(in.Physical.Artifact), Region: region, Message: rule.format(in.Message)}
}

// region prefers lines to characters, and characters to bytes. An offset of -1
// is SARIF's way to give none.
func (r *inRun) region(in inRegion) Region {
	unit := CodePoints
	switch {
	case r.ColumnKind == "utf16CodeUnits":
		unit = UTF16Units
	case r.ColumnKind == "" && strings.HasPrefix(strings.ToLower(r.Tool.Driver.Name), "semgrep"):
		unit = Bytes // for which SARIF has no word; a fix in other units would cut the code
	}
	switch {
	case in.StartLine > 0:
		if in.EndColumn > 0 {
			in.EndLine = cmp.Or(in.EndLine, in.StartLine)
		}
		return Region{Line: in.StartLine, Column: in.StartColumn, EndLine: in.EndLine, EndColumn: in.EndColumn, Unit: unit}
	case in.CharOffset != nil && *in.CharOffset >= 0:
		return Region{ByOffset: true, Offset: *in.CharOffset, Length: max(in.CharLength, 0), Unit: unit}
	case in.ByteOffset != nil && *in.ByteOffset >= 0:
		return Region{ByOffset: true, Offset: *in.ByteOffset, Length: max(in.ByteLength, 0), Unit: Bytes}
	}
	return Region{}
}

func (r Region) isGiven() bool { return r.Line > 0 || r.ByOffset }

// path joins an artifact's URI to its bases. An undefined base, such as the
// usual %SRCROOT%, stands for the folder in which the tool ran.
func (r *inRun) path(artifact inArtifact) string {
	if listed := indexed(r.Artifacts, artifact.Index); artifact.URI == "" && listed != nil {
		artifact = listed.Location
	}
	if artifact.URI == "" || len(artifact.URI) > maxExpanded {
		return ""
	}
	name, absolute := pathOf(artifact.URI)
	const maxBases = 16 // bases may form a ring
	for range maxBases {
		artifact = r.Bases[artifact.Base]
		if absolute || artifact.URI == "" || len(name)+len(artifact.URI) > maxExpanded {
			break
		}
		var base string
		base, absolute = pathOf(artifact.URI)
		name = path.Join(base, name)
	}
	return name
}

// pathOf turns a URI into a path. Many tools write a plain path instead, with
// nothing escaped, so url.Parse would cut it at a "#" or refuse it.
func pathOf(uri string) (name string, absolute bool) {
	name, isFile := strings.CutPrefix(uri, "file:")
	if isFile {
		name = strings.TrimPrefix(strings.TrimPrefix(name, "//localhost"), "//")
	}
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if drive := strings.TrimPrefix(name, "/"); len(drive) > 2 && drive[1:3] == ":/" {
		return drive, true
	}
	return name, strings.HasPrefix(name, "/")
}
