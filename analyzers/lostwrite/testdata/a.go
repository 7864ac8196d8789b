package a

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
)

func closesAtTheEnd(r io.Reader) error {
	f, _ := os.OpenFile("out", os.O_WRONLY|os.O_CREATE, 0o644)
	if _, err := io.Copy(f, r); err != nil {
		f.Close()
		return err
	}
	f.Close() // want `the error of f.Close is dropped`
	return nil
}

func layers() error {
	f, _ := os.Create("out.gz")
	z := gzip.NewWriter(f)
	w := bufio.NewWriter(z)
	fmt.Fprintln(w, "text")
	w.Flush() // want `the error of w.Flush is dropped`
	z.Close() // want `the error of z.Close is dropped`
	return f.Close()
}

func table(f *os.File) error {
	w := csv.NewWriter(f)
	defer w.Flush() // want `the error of w.Flush is dropped`
	return w.Write(nil)
}

func checkedTable(f *os.File) error {
	w := csv.NewWriter(f)
	w.Write(nil)
	w.Flush()
	return w.Error()
}

func checksInDefer() (err error) {
	f, _ := os.Create("out")
	defer func() { err = errors.Join(err, f.Close()) }()
	_, err = f.WriteString("text")
	return err
}

func closesOnFailure(valid bool) (*os.File, error) {
	f, _ := os.Create("out")
	if f.WriteString("text"); !valid {
		f.Close()
		return nil, errors.New("invalid")
	}
	return f, nil
}

func syncs() error {
	f, _ := os.Create("out")
	defer f.Close()
	f.WriteString("text")
	return f.Sync()
}

func explicit() error {
	f, _ := os.Create("out")
	f.WriteString("text")
	_ = f.Close()
	return nil
}

func touches() error {
	f, err := os.Create("stamp")
	f.Close()
	return err
}

func reads(w io.Writer) error {
	f, _ := os.Open("in")
	defer f.Close()
	_, err := io.Copy(w, f)
	return err
}

func appends() error {
	f, _ := os.OpenFile("log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	defer f.Close()
	_, err := f.WriteString("text")
	return err
}

func scratch() error {
	f, _ := os.CreateTemp("", "")
	defer os.Remove(f.Name())
	defer f.Close()
	_, err := f.WriteString("text")
	return err
}

func inMemory(b *bytes.Buffer) error {
	w := bufio.NewWriter(b)
	w.WriteString("text")
	w.Flush()
	return nil
}

func bestEffort() {
	f, _ := os.Create("debug")
	defer f.Close()
	f.WriteString("text")
}
