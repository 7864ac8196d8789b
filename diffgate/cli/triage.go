package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/service"
)

// triageFlags name the service whose triage a verdict honours.
type triageFlags struct{ server, repo string }

func (f *triageFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.server, "server", "", "honour the triage of the report service at `URL`")
	command.Flags().StringVar(&f.repo, "repo", "", "the repository on that service, as `OWNER/NAME` (default: the job's, else the remote's)")
}

func (f *triageFlags) validate() error {
	if f.server == "" {
		return nil
	}
	return service.CheckServer(f.server)
}

func (f *triageFlags) honour(ctx context.Context, result *diffgate.Result) {
	if f.server != "" && result.Verdict != "" {
		service.Honour(ctx, f.server, os.Getenv("DIFFGATE_TOKEN"), cmp.Or(f.repo, os.Getenv("GITHUB_REPOSITORY")), result)
	}
}
