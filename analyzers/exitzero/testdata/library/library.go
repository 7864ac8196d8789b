package library

import (
	"fmt"
	"os"
)

const success = 0

func Unlock() {
	if err := os.Remove("lock"); err != nil {
		fmt.Println(err)
		os.Exit(success) // want "exits with status 0"
	}
}

func main() {
	if err := os.Remove("lock"); err != nil {
		fmt.Println(err)
		return
	}
}
