package model

// A Fix is a repair of a finding. An analyzer suggests it; a result holds it
// only if the tree with it compiled, lost the finding and gained none.
type Fix struct {
	Message string `json:"message"`
	Edits   []Edit `json:"edits"` // they do not overlap
}

// An Edit replaces the text from one place of the head up to another.
// Lines and columns count from 1, and columns count bytes of the file as it is
// stored. A line is removed by an edit that ends in column 1 of the next.
type Edit struct {
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"` // exclusive
	Text      string `json:"text"`       // its line feeds become the file's own line ends
}
