package forge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cienv"
	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/sarif"
)

// ToCodeScanning sends a complete result.
func (u *Uploader) ToCodeScanning(ctx context.Context, result *diffgate.Result) error {
	var log bytes.Buffer
	if err := sarif.WriteNamed(&log, result, u.Name); err != nil {
		return err
	}
	return u.SendSARIF(ctx, log.Bytes())
}

// SendSARIF sends a log that diffgate wrote to code scanning.
func (u *Uploader) SendSARIF(ctx context.Context, log []byte) error {
	analyses, err := Analyses(log)
	if err != nil {
		return err
	}
	commit := cmp.Or(u.Commit, analyses[0].Commit)
	if !git.IsObjectID(commit) {
		return fmt.Errorf("%.50q is not a whole commit id: give one with --commit", commit)
	}
	// A job's build leaves files about; a developer's edits are not in the commit.
	if analyses[0].Dirty && u.Commit == "" && commit != u.Job.SHA && commit != u.Job.Event.PullRequest.Head.SHA {
		return errors.New("the analysis includes uncommitted changes: check again with --head HEAD, or insist with --commit")
	}
	ref, err := u.refOf(ctx, commit)
	if err != nil {
		return err
	}
	if cienv.InMergeQueue(ref) {
		u.say("Nothing sent to code scanning: a ref of the merge queue is about to vanish.")
		return nil
	}
	client, err := u.client(ctx)
	if err != nil {
		return err
	}
	for _, analysis := range analyses {
		switch err := client.Upload(ctx, analysis, commit, ref); {
		case errors.Is(err, ErrStillProcessing):
			u.say("%s: %v", analysis.Category, err)
		case err != nil:
			return err
		default:
			u.say("Code scanning has the analysis %s of %s. Findings: %d.", analysis.Category, ref, analysis.Results)
		}
		if analysis.Results > MaxAlertsShown {
			u.say("GitHub shows only the %d most severe.", MaxAlertsShown)
		}
		if analysis.NoTraces {
			u.say("Their traces were left out, to fit the size limit.")
		}
	}
	return nil
}

// refOf returns the full name of the ref whose alerts a commit's analysis replaces.
func (u *Uploader) refOf(ctx context.Context, commit string) (string, error) {
	switch pull := u.Job.Event.PullRequest; {
	case strings.HasPrefix(u.Ref, "refs/"):
		return u.Ref, nil
	case u.Ref != "":
		return "refs/heads/" + u.Ref, nil
	case commit == pull.Head.SHA:
		return fmt.Sprintf("refs/pull/%d/head", pull.Number), nil
	case commit == u.Job.SHA && u.Job.Ref != "":
		return u.Job.Ref, nil
	}
	if repo, err := cienv.GitAccess().Open(ctx, ""); err == nil {
		defer repo.Close()
		if branch := repo.Branch(ctx); branch != "" && repo.Resolve(ctx, "HEAD") == commit {
			return "refs/heads/" + branch, nil
		}
	}
	return "", fmt.Errorf("cannot tell which branch commit %.10s belongs to: name it with --ref", commit)
}
