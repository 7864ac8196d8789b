// Command diffgate-server keeps diffgate's results and shows their history.
package main

import (
	"context"
	"os"

	"github.com/diffgate/diffgate/report/service"
)

func main() {
	os.Exit(service.Main(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}
