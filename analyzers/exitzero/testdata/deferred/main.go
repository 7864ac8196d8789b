package main

import (
	"fmt"
	"os"
)

func main() {
	status := 1
	defer func() { os.Exit(status) }()
	if err := os.Remove("lock"); err != nil {
		fmt.Println(err)
		return
	}
	status = 0
}
