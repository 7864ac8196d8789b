package diffgate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/cause"
	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/judge/edit"
	"github.com/diffgate/diffgate/internal/judge/hunks"
	"github.com/diffgate/diffgate/internal/workspace"
)

const (
	defaultProofTime = 30 * time.Second

	// keptTrials bounds the derived trees whose units stay listed. Findings of
	// one change mostly ask about the same few.
	keptTrials = 8
)

// openCases returns the new findings that a trial could say more about, those
// that block first. There are none unless the change fails.
func (s *session) openCases(ctx context.Context, e *evidence) ([]*trialCase, error) {
	if s.ProofTime < 0 {
		return nil, nil
	}
	cases, err := e.Cases(ctx)
	var blocking, others []*trialCase
	isFailing := false
	for _, c := range cases {
		blocks := s.Policy.FailOn.Blocks(&c.Finding)
		isFailing = isFailing || blocks
		switch {
		case c.State != StateNew || c.OnAddedLine && len(c.Fixes) == 0 || !s.canTry(c):
		case blocks:
			blocking = append(blocking, c)
		default:
			others = append(others, c)
		}
	}
	if !isFailing {
		return nil, err
	}
	return append(blocking, others...), err
}

// prove adds to the evidence what trials show in the time allowed. Whatever
// goes wrong in one, the cause stays a guess and the fix is not offered.
func (s *session) prove(ctx context.Context, e *evidence, cases []*trialCase) {
	defer s.time("proving causes and checking fixes")()
	limited, cancel := context.WithTimeout(ctx, s.ProofTime)
	defer cancel()
	e.Proofs = map[string]proof{}
	p := &prover{session: s, comparison: e.Comparisons[0], trials: map[string]*trial{}, answers: map[string]answer{}}
	for _, c := range cases {
		if c.OnAddedLine || limited.Err() != nil {
			continue
		}
		proven, err := p.cause(limited, c)
		if proven == nil {
			s.logf("%s: no cause was proven: %v", c.Position(), cmp.Or[any](err, "no set of hunks both compiles and removes it"))
		}
		e.Proofs[c.ID] = proof{Cause: causeFrom(proven), Units: len(c.Reports)}
	}
	for _, f := range s.verifyFixes(limited, cases, false) {
		proof := e.Proofs[f.ID]
		proof.Fixes = []Fix{f.fix()}
		e.Proofs[f.ID] = proof
	}
	if limited.Err() != nil {
		e.Notices = append(e.Notices, fmt.Sprintf("%s did not suffice to prove every cause and check every fix: raise proof-time in .diffgate.yml, or run the check again", s.ProofTime))
	}
}

type prover struct {
	*session
	comparison *comparison
	trials     map[string]*trial // by the hunks that they take back
	answers    map[string]answer
	proven     []*cause.Cause // without repeats
}

// cause searches the files that reach the finding's units and, if taking back
// all of those is not enough, as when a build file is to blame, the whole change.
func (p *prover) cause(ctx context.Context, c *trialCase) (*cause.Cause, error) {
	tried := 0
	for _, files := range [][]string{c.Inputs, slices.Concat(c.Inputs, p.bases[0].changed)} {
		suspects, err := p.comparison.Suspects(ctx, &c.Finding, files)
		if err != nil || len(suspects) == tried && tried > 0 {
			return nil, err
		}
		tried = len(suspects)
		proven, err := cause.Search(suspects, p.proven, func(chosen []cause.Suspect) (bool, *cause.Failure, error) { return p.try(ctx, c, chosen) })
		if proven != nil && !slices.ContainsFunc(p.proven, func(known *cause.Cause) bool { return slices.Equal(known.Places, proven.Places) }) {
			p.proven = append(p.proven, proven)
		}
		if proven != nil || err != nil {
			return proven, err
		}
	}
	return nil, nil
}

func (p *prover) try(ctx context.Context, c *trialCase, chosen []cause.Suspect) (isGone bool, _ *cause.Failure, err error) {
	slices.SortFunc(chosen, func(a, b cause.Suspect) int { return cmp.Or(cmp.Compare(a.File.Path(), b.File.Path()), a.Hunk-b.Hunk) })
	var key string
	for _, suspect := range chosen {
		key += fmt.Sprintf(" %s#%d", suspect.File.Path(), suspect.Hunk+1)
	}
	a, err := p.answer(ctx, c, chosen, key)
	if len(a.failures) > 0 {
		p.logf("%s: without the hunks%s: %s", c.Position(), key, a.failures[0].Message)
		return false, &cause.Failure{Path: a.failures[0].Path, Message: a.failures[0].Message}, err
	}
	p.logf("%s: without the hunks%s: it goes: %v", c.Position(), key, a.Lost[c.ID])
	return a.Lost[c.ID], nil, err
}

// answer runs a trial once for all the findings that the same units report.
func (p *prover) answer(ctx context.Context, c *trialCase, chosen []cause.Suspect, key string) (a answer, err error) {
	question := key + " " + c.Path
	for _, report := range c.Reports {
		question += fmt.Sprintf(" %p", report)
	}
	if a, isKnown := p.answers[question]; isKnown {
		return a, nil
	}
	if p.trials[key] == nil {
		if len(p.trials) == keptTrials {
			clear(p.trials)
		}
		if p.trials[key], err = p.takeBack(chosen); err != nil {
			return answer{}, err
		}
	}
	if a, err = p.trials[key].ask(ctx, []*trialCase{c}, false); err == nil {
		p.answers[question] = a
	}
	return a, err
}

// takeBack derives the head without some suspects, which are sorted.
func (p *prover) takeBack(chosen []cause.Suspect) (*trial, error) {
	b := p.bases[0]
	var edits []workspace.Edit
	var changes []git.Change
	for len(chosen) > 0 {
		file, movesBack := chosen[0].File, chosen[0].Hunk == cause.NoHunk
		var undone []hunks.Hunk
		for ; len(chosen) > 0 && chosen[0].File == file; chosen = chosen[1:] {
			if i := chosen[0].Hunk; i != cause.NoHunk {
				undone = append(undone, file.Lines[i])
			}
		}
		change := git.Change{Old: file.HeadPath, New: file.HeadPath}
		if movesBack || file.BasePath == "" || file.HeadPath == "" {
			change.Old = file.BasePath
		}
		changes = append(changes, change)
		if change.New != "" && change.New != change.Old {
			edits = append(edits, workspace.Edit{Path: change.New, From: b.tree.workspaceTree})
		}
		if change.Old == "" {
			continue
		}
		restored, err := p.restore(file, change.Old, undone)
		if err != nil {
			return nil, err
		}
		edits = append(edits, restored)
	}
	return p.newTrial(edits, changes), nil
}

// restore returns a file, at some path, with some of its hunks taken back.
func (p *prover) restore(file *diff.File, path string, undone []hunks.Hunk) (workspace.Edit, error) {
	b := p.bases[0]
	if path == file.BasePath && len(undone) == len(file.Lines) {
		return workspace.Edit{Path: path, From: b.tree.workspaceTree}, nil // with its mode, or as the link that it was
	}
	before, err := b.files.Read(diff.InBase(file.BasePath))
	if err != nil {
		return workspace.Edit{}, err
	}
	after, err := b.files.Read(diff.InHead(file.HeadPath))
	data, fits := edit.TakeBack(before, after, undone)
	if err == nil && !fits {
		err = fmt.Errorf("the hunks of %s cannot be taken back one by one", path)
	}
	return workspace.Edit{Path: path, Data: data}, err
}
