package action

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/diffgate/diffgate/diffgate"
)

// The files of an artifact that programs read.
const (
	ResultFile = "result.json"
	pullFile   = "pull-request.json" // the result on the lines of the pull request's head
	nameFile   = "name.txt"
)

// The limits for artifacts, which a fork may have made.
const (
	maxArtifacts = 20
	maxPullFile  = 64 << 20
	maxName      = 4096
)

// An Artifact is what one job leaves for a second workflow to post.
type Artifact struct {
	Result *diffgate.Result
	Name   string
}

// Write writes the artifact's files into a folder.
func (a Artifact) Write(dir string) error {
	var text bytes.Buffer
	return errors.Join(a.Result.WriteJSON(&text),
		os.WriteFile(filepath.Join(dir, pullFile), text.Bytes(), 0o644),
		os.WriteFile(filepath.Join(dir, nameFile), []byte(a.Name+"\n"), 0o644))
}

// ReadArtifacts reads those that were downloaded anywhere under a folder.
func ReadArtifacts(dir string) ([]Artifact, error) {
	paths, err := Find(dir, pullFile)
	if err != nil {
		return nil, err
	}
	if len(paths) > maxArtifacts {
		return nil, fmt.Errorf("there are %d results under %s and at most %d are posted: merge them in the first workflow", len(paths), dir, maxArtifacts)
	}
	artifacts := make([]Artifact, len(paths))
	for i, path := range paths {
		text, err := readRegular(path, maxPullFile)
		if err != nil {
			return nil, err
		}
		if artifacts[i].Result, err = diffgate.ReadResult(bytes.NewReader(text)); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		name, err := readRegular(filepath.Join(filepath.Dir(path), nameFile), maxName)
		if err != nil {
			return nil, err
		}
		artifacts[i].Name = string(bytes.TrimSpace(name))
	}
	return artifacts, nil
}

// Find returns the regular files of a name under a folder, which need not exist.
func Find(dir, name string) (paths []string, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && entry.Name() == name {
			paths = append(paths, path)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return paths, err
}

func readRegular(path string, limit int64) ([]byte, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > limit {
		return nil, fmt.Errorf("%s is not a plain file of at most %d bytes", path, limit)
	}
	return os.ReadFile(path)
}
