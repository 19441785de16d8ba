package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/cmd/internal/view/markdown"
	"github.com/notch/notch/cmd/internal/view/page"
	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/query"
)

func exportCommand(a *app) *cobra.Command {
	var file string
	var summary bool
	command := &cobra.Command{
		Use:   "export",
		Short: "Export a plan with its proof, as a page or a summary",
		Long: `Write one HTML page that loads nothing: the progress, the graph, each task's checks, reviews,
waivers and log, the time in each stage, and the discoveries. Or print a summary for a pull
request. With --json alone it prints all that the page is made from.`,
		Example: `  notch export --html plan.html
  notch export --markdown | gh pr create --title 'Add billing' --body-file -`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if file == "" && !summary && !a.console.json {
				return errors.New("say what to export: --html FILE, --markdown or --json")
			}
			repo, err := a.open(command.Context())
			if err != nil {
				return err
			}
			export, err := query.Export(command.Context(), repo.Core)
			switch {
			case err != nil:
				return err
			case file != "":
				return exportPage(a, export, file)
			case !summary:
				view.ExportJSON(a.console.stdout, export)
			default:
				text := markdown.Summary(export)
				a.console.replyBare(&view.Exported{Reply: export.Reply, Markdown: text}, text)
			}
			return nil
		},
	}
	command.Flags().StringVar(&file, "html", "", "write the page to `FILE`, or with - to stdout")
	command.Flags().BoolVar(&summary, "markdown", false, "print a pull request's summary")
	command.MarkFlagsMutuallyExclusive("html", "markdown")
	return command
}

func exportPage(a *app, export *query.ExportResult, file string) error {
	switch {
	case file == "-" && a.console.json:
		return errors.New("--html - and --json both want stdout")
	case file == "-":
		_, err := page.Write(a.console.stdout, export)
		return err
	case strings.HasPrefix(file, "-"):
		return fmt.Errorf("--html takes a file name, and %s looks like a flag", file)
	}
	path := file
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.options.Dir, path)
	}
	size, err := writePage(path, export)
	if err != nil {
		return &state.Error{
			Exit: state.ExitBadInput, Code: errcode.CannotExport,
			Message: err.Error(), Fix: "give --html another file name",
		}
	}
	reply(a.console, &view.Exported{Reply: export.Reply, File: path, Bytes: size}, view.Export)
	return nil
}

// writePage replaces an earlier page, and nothing else: a slip such as `--html tasks.md` must not cost a plan.
func writePage(path string, export *query.ExportResult) (size int, err error) {
	info, err := os.Stat(path)
	switch {
	case err == nil && !info.Mode().IsRegular():
		return 0, fmt.Errorf("%s is not a plain file; --html - writes to stdout", path)
	case err == nil && info.Size() > 0 && !page.Wrote(path):
		return 0, fmt.Errorf("%s exists, and is not a page that notch exported, so it is left as it is", path)
	}
	err = disk.ReplaceWith(path, func(w io.Writer) (err error) {
		size, err = page.Write(w, export)
		return err
	})
	return size, err
}
