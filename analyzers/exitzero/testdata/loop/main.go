package main

import (
	"fmt"
	"os"
)

func main() {
	failed := false
	for _, name := range os.Args {
		if err := os.Remove(name); err != nil {
			fmt.Println(err)
			failed = true
			continue
		}
	}
	if failed {
		os.Exit(1)
	}
	for _, name := range os.Args {
		data, err := os.ReadFile(name)
		if err != nil {
			fmt.Println(name, err)
			continue
		}
		os.Stdout.Write(data)
	}
}
