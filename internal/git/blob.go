package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
)

// A blobReader keeps one "git cat-file" running.
type blobReader struct {
	mu  sync.Mutex
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func (b *blobReader) start(cmd *exec.Cmd) error {
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	b.cmd, b.in, b.out = cmd, in, bufio.NewReaderSize(out, 64<<10)
	return nil
}

// receive passes the next answer to use.
func (b *blobReader) receive(use func(contents io.Reader, size int64) error) error {
	header, err := b.out.ReadString('\n')
	if err != nil {
		return fmt.Errorf("git cat-file ended early: %w", err)
	}
	fields := strings.Fields(header)
	size, err := strconv.ParseInt(fields[len(fields)-1], 10, 64)
	if err != nil {
		return fmt.Errorf("git lacks the object %s: fetch it, or check the repository with git fsck", fields[0])
	}
	if err := use(io.LimitReader(b.out, size), size); err != nil {
		return err
	}
	_, err = b.out.Discard(1)
	return err
}

func (b *blobReader) close() {
	if b.cmd != nil {
		_ = b.cmd.Process.Kill() // it may be blocked on an answer that nobody reads
		_ = b.cmd.Wait()
		b.cmd = nil
	}
}

func (r *Repo) readBlob(id string) ([]byte, error) {
	b := &r.blobs
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd == nil {
		if err := b.start(r.command(context.Background(), nil, "cat-file", "--batch")); err != nil {
			return nil, err
		}
	}
	var data []byte
	_, err := io.WriteString(b.in, id+"\n")
	if err == nil {
		err = b.receive(func(contents io.Reader, size int64) error {
			data = make([]byte, size)
			_, err := io.ReadFull(contents, data)
			return err
		})
	}
	if err != nil {
		b.close()
	}
	return data, err
}

// streamBlobs passes the contents of each entry to use, which must read all.
func (r *Repo) streamBlobs(ctx context.Context, entries []*Entry, use func(*Entry, io.Reader) error) error {
	var b blobReader
	if err := b.start(r.command(ctx, nil, "cat-file", "--batch", "--buffer")); err != nil {
		return err
	}
	defer b.close()
	go func(in io.WriteCloser) {
		// A failed write shows as a missing answer.
		ids := bufio.NewWriter(in)
		for _, entry := range entries {
			_, _ = ids.WriteString(entry.ID + "\n")
		}
		_ = ids.Flush()
		_ = in.Close()
	}(b.in)
	for _, entry := range entries {
		if err := b.receive(func(contents io.Reader, _ int64) error { return use(entry, contents) }); err != nil {
			return err
		}
	}
	return nil
}
