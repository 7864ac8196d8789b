package workflow

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"
)

// A project is a folder with copies of the files that a workflow uses.
type project struct {
	*actionlint.Project // nil if the workflow names no local path
	dir                 string
}

func layOut(in Input) (p project, err error) {
	if len(in.Document.LocalUses()) == 0 {
		return p, nil
	}
	if p.dir, err = in.TempDir(); err != nil {
		return p, err
	}
	if p.Project, err = actionlint.NewProject(p.dir); err != nil {
		return p, err
	}
	for name, contents := range in.Local {
		path := filepath.Join(p.dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return p, err
		}
		if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
			return p, err
		}
	}
	return p, nil
}

// scrub takes the folder's name out of a message, where it may be quoted.
func (p project) scrub(message string) string {
	if p.dir == "" {
		return message
	}
	quoted := func(s string) string { return strings.Trim(strconv.Quote(s), `"`) }
	prefix := p.dir + string(filepath.Separator)
	return strings.NewReplacer(quoted(prefix), "", prefix, "", quoted(p.dir), ".", p.dir, ".").Replace(message)
}

// confine keeps a "uses" such as ./../../etc from being looked up.
func confine(jobs []*actionlint.Job) {
	rewrite := func(uses *actionlint.String) {
		if uses != nil && strings.HasPrefix(uses.Value, "./") && !filepath.IsLocal(uses.Value) {
			uses.Value = "./(outside the repository)"
		}
	}
	for _, job := range jobs {
		if job.WorkflowCall != nil {
			rewrite(job.WorkflowCall.Uses)
		}
		for _, step := range job.Steps {
			if action, ok := step.Exec.(*actionlint.ExecAction); ok {
				rewrite(action.Uses)
			}
		}
	}
}
