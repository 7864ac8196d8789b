package tool

import (
	"fmt"
	"os"
)

// MaxOutput is the most that a program may print to one stream.
const MaxOutput = 512 << 20

// ErrTooMuchOutput is wrapped by the error of a program that was ended for
// printing more than [MaxOutput].
var ErrTooMuchOutput = fmt.Errorf("printed more than %d MiB", MaxOutput>>20)

// inMemory is how much of a stream is kept without a file.
const inMemory = 8 << 20

// A capture collects one stream of a program. A long one waits in a file, so
// that it takes its own size in memory once, and none if it is refused.
type capture struct {
	limit int
	stop  func(cause error) // ends the program

	size int
	head []byte
	rest *os.File // nil while head holds all
}

func (c *capture) Write(data []byte) (int, error) {
	if err := c.keep(data); err != nil {
		c.stop(err)
		return 0, err
	}
	c.size += len(data)
	return len(data), nil
}

func (c *capture) keep(data []byte) (err error) {
	switch size := c.size + len(data); {
	case size > c.limit:
		return ErrTooMuchOutput
	case size <= inMemory:
		c.head = append(c.head, data...)
		return nil
	case c.rest == nil:
		if c.rest, err = os.CreateTemp("", "diffgate-output-"); err != nil {
			return fmt.Errorf("printed more than can be kept: %w", err)
		}
		// Where an open file can be removed, none is left if the gate is killed.
		_ = os.Remove(c.rest.Name())
	}
	if _, err := c.rest.Write(data); err != nil {
		return fmt.Errorf("printed more than can be kept: %w", err)
	}
	return nil
}

func (c *capture) bytes() ([]byte, error) {
	if c.rest == nil {
		return c.head, nil
	}
	all := make([]byte, c.size)
	_, err := c.rest.ReadAt(all[copy(all, c.head):], 0)
	return all, err
}

func (c *capture) discard() {
	if c.rest != nil {
		_ = c.rest.Close()
		_ = os.Remove(c.rest.Name())
	}
}
