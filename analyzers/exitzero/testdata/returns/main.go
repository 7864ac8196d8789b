package main

import (
	"errors"
	"fmt"
	"log"
	"os"
)

func work() error { return nil }

func helper() {
	if err := work(); err != nil {
		log.Print(err)
		return
	}
}

func main() {
	if err := work(); err != nil {
		log.Printf("work: %v", err)
		return // want "main prints an error and then returns"
	}
	if err := work(); err != nil {
		_, _ = fmt.Fprintln(os.Stderr, err)
		os.Exit(0) // want "exits with status 0"
	}
	if err := work(); err != nil {
		log.Fatal(err)
		return
	}
	if err := work(); err != nil {
		fmt.Println(err)
		os.Exit(2)
	}
	if err := work(); err != nil {
		fmt.Println("skipping the check:", err)
		return
	}
	if err := work(); err != nil {
		fmt.Println(err)
		if errors.Is(err, os.ErrNotExist) {
			return
		}
		os.Exit(1)
	}
	if err := work(); err != nil {
		fmt.Println(err) // the program goes on
	}
	go func() {
		if err := work(); err != nil {
			fmt.Println(err)
			return
		}
	}()
	helper()
	switch len(os.Args) {
	case 1:
		if err := work(); err != nil {
			println(err.Error()) // want "main prints an error and then ends"
		}
	case 3:
		if err := work(); err != nil {
			log.Print(err)
		}
	case 2:
		for {
			if err := work(); err != nil {
				fmt.Println(err)
			}
		}
	}
	fmt.Println("done")
}
