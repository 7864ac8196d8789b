// Command diffgate fails a change only for the findings that it introduces.
package main

import "github.com/diffgate/diffgate/diffgate/cli"

func main() { cli.Command{}.Main() }
