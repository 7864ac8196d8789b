package diffgate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/diffgate/diffgate/internal/workspace"
)

// mostRounds bounds the settling of fixes that overlap or make way for others.
const mostRounds = 12

// A Repair is the verified fixes of a change, ready to be written.
type Repair struct {
	Root  string         // of the work tree
	Files []RepairedFile // by path
	Fixed []Finding      // each at its place in the round that fixed it
	Rest  *Result        // the check of the head with all the fixes made
}

// A RepairedFile is a file of the work tree, as it is and as it should be.
type RepairedFile struct {
	Path          string
	Before, After []byte
}

// FindFixes finds the verified fixes of the new findings, and with All of the existing
// ones too. It writes nothing. Each round checks the head with the fixes so far,
// so one that overlapped another is suggested anew for the text as it now is.
func FindFixes(ctx context.Context, options Options) (*Repair, error) {
	if options.Shard != (Shard{}) {
		return nil, errors.New("fixes cannot be made in shards: leave out --shard")
	}
	s, err := openSession(ctx, &options)
	if err != nil {
		return nil, err
	}
	defer s.close()
	original, repair := s.head, &Repair{Root: s.head.Root()}
	for round := 1; ; round++ {
		e, err := s.gather(ctx)
		if err != nil {
			return nil, err
		}
		if repair.Rest, err = s.judge(ctx, e); err != nil {
			return nil, err
		}
		fixes, err := s.fixesOfRound(ctx, e, repair.Rest, round)
		if err != nil {
			return nil, err
		}
		if len(fixes) == 0 {
			if notice := s.cache.Finish(); notice != "" {
				repair.Rest.Notices = append(repair.Rest.Notices, notice)
			}
			repair.Files, err = s.repairedFiles(ctx, original)
			return repair, err
		}
		for _, c := range fixes {
			fixed := c.Finding
			fixed.Fixes = []Fix{c.fix()}
			repair.Fixed = append(repair.Fixed, fixed)
		}
		if err := s.applyToHead(ctx, fixes); err != nil {
			return nil, err
		}
	}
}

func (s *session) fixesOfRound(ctx context.Context, e *evidence, result *Result, round int) ([]candidate, error) {
	// Where the gate could not judge, it cannot tell that a fix does no harm either.
	if result.Verdict == VerdictError || round > mostRounds {
		return nil, nil
	}
	cases, err := e.Cases(ctx)
	if err != nil {
		return nil, err
	}
	cases = slices.DeleteFunc(cases, func(c *trialCase) bool { return c.State != StateNew && !s.All || !s.canTry(c) })
	return s.verifyFixes(ctx, cases, true), ctx.Err()
}

func (s *session) applyToHead(ctx context.Context, fixes []candidate) error {
	edits, err := applyFixes(s.head, editsOf(fixes))
	if err != nil {
		return err
	}
	s.head, s.notices = s.head.derive(edits), nil
	return s.findChanges(ctx)
}

// repairedFiles returns the files in which the head now differs from the
// original, provided that the work tree still has the original's.
func (s *session) repairedFiles(ctx context.Context, original *Tree) (files []RepairedFile, err error) {
	for _, file := range s.head.Files() {
		if was, _ := original.Lookup(file.Path); file.Link || was.ID == file.ID {
			continue
		}
		// The disk is read first, so that a later edit cannot pass for the analysed text.
		onDisk, diskErr := os.ReadFile(filepath.Join(original.Root(), file.Path))
		if diskErr != nil || workspace.SnapshotOf(original).DiffersOnDisk(ctx, file.Path) {
			return nil, errEdited(file.Path)
		}
		before, beforeErr := original.Read(file.Path)
		after, afterErr := s.head.Read(file.Path)
		if err := errors.Join(beforeErr, afterErr); err != nil {
			return nil, err
		}
		// git may check a file out with other line ends than it stores.
		switch lf, crlf := []byte("\n"), []byte("\r\n"); {
		case bytes.Equal(onDisk, before):
		case bytes.Equal(onDisk, bytes.ReplaceAll(before, lf, crlf)):
			after = bytes.ReplaceAll(after, lf, crlf)
		default:
			return nil, fmt.Errorf("git converts %s when it stores it, so nothing was fixed: fix that file by hand, or name other paths", file.Path)
		}
		files = append(files, RepairedFile{Path: file.Path, Before: onDisk, After: after})
	}
	return files, nil
}

func errEdited(path string) error {
	return fmt.Errorf("%s in the work tree is not the file that was analysed, so nothing was fixed: save or stage it, and run diffgate fix again", path)
}

// Write puts the repaired files into the work tree, each in one step and with
// its mode. If any has changed since it was analysed, it writes none.
func (r *Repair) Write() error {
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	const suffix = ".diffgate-fix"
	for _, file := range r.Files {
		info, statErr := root.Lstat(file.Path)
		if data, err := root.ReadFile(file.Path); err != nil || statErr != nil || !info.Mode().IsRegular() || !bytes.Equal(data, file.Before) {
			return errEdited(file.Path)
		}
		defer root.Remove(file.Path + suffix) //nolint:errcheck // it is gone once renamed
		if err := errors.Join(root.WriteFile(file.Path+suffix, file.After, 0o600), root.Chmod(file.Path+suffix, info.Mode())); err != nil {
			return fmt.Errorf("nothing was fixed: %w; free some space or make the folder writable", err)
		}
	}
	for _, file := range r.Files {
		if err := root.Rename(file.Path+suffix, file.Path); err != nil {
			return fmt.Errorf("cannot replace %s, though the files before it were fixed: %w", file.Path, err)
		}
	}
	return nil
}
