package diffgate

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/diffgate/diffgate/internal/judge/diff"
)

const (
	// partFormat changes whenever evidence does.
	partFormat = 2

	maxPartSize = 1 << 30 // once decompressed
)

// A part is evidence, with the texts that judging will read.
type part struct {
	Format   int    `json:"format"`
	Shard    string `json:"shard,omitempty"`
	Evidence []byte `json:"evidence"` // gob, gzipped
}

// Pack returns the evidence as the part of a result that [Merge] reads.
func (e *evidence) Pack() (json.RawMessage, error) {
	for _, c := range e.Comparisons {
		if err := c.keepTexts(e.Proofs); err != nil {
			return nil, err
		}
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := errors.Join(gob.NewEncoder(zipper).Encode(e), zipper.Close()); err != nil {
		return nil, err
	}
	p := part{Format: partFormat, Evidence: packed.Bytes()}
	if e.Shard != (Shard{}) {
		p.Shard = e.Shard.String()
	}
	return json.Marshal(p)
}

// keepTexts reads every file that this evidence could make a judge ask for.
func (c *comparison) keepTexts(proofs map[string]proof) error {
	files := c.files
	var wanted []diff.Name
	changed := append(c.buildFiles(), c.Sources...)
	for _, file := range c.Code {
		changed = append(changed, file.Path)
	}
	for _, proof := range proofs {
		changed = append(changed, proof.files()...)
	}
	for _, report := range c.Reports {
		changed = append(changed, report.ChangedInputs...)
		for _, side := range sides {
			if failure := report.on(side).failure(); failure != nil {
				wanted = append(wanted, nameOn(side, failureAsFinding(report, failure).Path))
			}
			for _, f := range report.on(side).findings() {
				wanted = append(wanted, nameOn(side, f.Path))
				for _, step := range f.Trace {
					wanted = append(wanted, nameOn(side, step.Path))
				}
			}
		}
	}
	for _, name := range changed {
		wanted = append(wanted, files.Either(name))
	}
	c.Texts = map[Side]map[string][]byte{SideBase: {}, SideHead: {}}
	for _, at := range wanted {
		names, isChanged := files.Names(at)
		for side, name := range map[Side]string{SideBase: names.Old, SideHead: names.New} {
			if _, kept := c.Texts[side][name]; kept || name == "" || side == SideBase && !isChanged {
				continue
			}
			var err error
			if c.Texts[side][name], err = files.Read(nameOn(side, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func unpack(raw json.RawMessage) (*evidence, error) {
	if len(raw) == 0 {
		return nil, errors.New("it is a whole result, not a part: write parts with check --shard I/N or --variant NAME, and --json")
	}
	var p part
	var e evidence
	err := json.Unmarshal(raw, &p)
	if err == nil && p.Format != partFormat {
		return nil, errors.New("another release of diffgate wrote it: run the shards and the merge with one release")
	}
	if err == nil {
		var unzipper io.Reader
		if unzipper, err = gzip.NewReader(bytes.NewReader(p.Evidence)); err == nil {
			err = gob.NewDecoder(io.LimitReader(unzipper, maxPartSize)).Decode(&e)
		}
		if err == nil {
			_, err = io.Copy(io.Discard, io.LimitReader(unzipper, 1)) // checks the checksum
		}
	}
	if err == nil && len(e.Comparisons) == 0 {
		err = errors.New("it compares nothing")
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged (%w): run its job again", err)
	}
	for _, c := range e.Comparisons {
		c.files = diff.New(c.Changes, func(at diff.Name) ([]byte, error) { return c.Texts[sideOf(at)][at.Path], nil })
	}
	return &e, nil
}
