package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"jmsgate/cmd/jmsgate/internal/pipe"
	"jmsgate/cmd/jmsgate/internal/screen"
)

func newExportCommand() *cobra.Command {
	var path string
	o := newOperator(&cobra.Command{
		Use:   "export [PATTERN]",
		Short: "Write out destinations as JSON Lines, and take nothing",
		Long: "Write out the queues and durable subscriptions that match, or all, with their waiting and\n" +
			"delayed messages. Exit status 0 means that the export is whole.",
		Example:    "  jmsgate export --output backup.jsonl\n  jmsgate export '/queue/orders.>' | jmsgate restore --url http://127.0.0.1:8162",
		SuggestFor: []string{"backup", "dump"},
	}, func(o *operator, _ []string) (err error) {
		var messages int64
		export := func(out io.Writer) (err error) {
			messages, err = o.export(out)
			return err
		}
		if path == "" || path == "-" {
			if err = export(o.cmd.OutOrStdout()); err == nil {
				o.note("exported %s", counted(messages, "message"))
			}
			return err
		}
		if err := replaceFile(path, export); err != nil {
			return err
		}
		return o.result(map[string]int64{"total": messages}, "exported %s to %s", counted(messages, "message"), path)
	})
	o.takesPattern()
	o.cmd.Flags().StringVarP(&path, "output", "o", "", "write to `FILE`, which is replaced only by a whole export")
	return o.cmd
}

func (o *operator) export(out io.Writer) (int64, error) {
	progress := screen.NewProgress(o.cmd.ErrOrStderr())
	defer progress.Clear()
	buffered := bufio.NewWriterSize(out, 64<<10)
	messages, err := o.client.Export(o.ctx(), o.query, escapedJSON{buffered}, func(messages int64) {
		progress.Show("exported %s so far", counted(messages, "message"))
	})
	return messages, cmp.Or(err, buffered.Flush())
}

// escapedJSON takes whole lines.
type escapedJSON struct{ out io.Writer }

func (e escapedJSON) Write(line []byte) (int, error) {
	_, err := e.out.Write(screen.EscapeJSON(line))
	return len(line), err
}

// replaceFile leaves the file at path as it is unless write succeeds. Only its owner may read the new one.
func replaceFile(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file; leave out --output to write to standard output", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func newRestoreCommand() *cobra.Command {
	o := newOperator(&cobra.Command{
		Use:   "restore [FILE]",
		Short: "Add what an export holds",
		Long: "Add the queues, subscriptions and messages of an export, from FILE or standard input. Nothing is\n" +
			"removed. A file is checked to its end first, so that a damaged one changes nothing.",
		Example: "  jmsgate restore backup.jsonl\n  gunzip < backup.jsonl.gz | jmsgate restore",
		Args:    atMostArgs(1),
	}, func(o *operator, args []string) error {
		if len(args) == 0 || args[0] == "-" {
			if screen.IsTerminal(os.Stdin) {
				return usageError(o.cmd, errors.New("name the file of an export, or pipe one in"))
			}
			return o.restore(os.Stdin, "standard input")
		}
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		return o.restore(file, args[0])
	})
	o.cmd.ValidArgsFunction = nil // files
	o.addDryRun()
	o.acceptYes()
	return o.cmd
}

func (o *operator) restore(file *os.File, name string) error {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && !o.query.DryRun {
		if _, err := o.work(restoring, true, pipe.WithoutBOM(io.NewSectionReader(file, 0, info.Size()))); err != nil {
			return fmt.Errorf("nothing was restored from %s: %w", name, err)
		}
	}
	// An interrupted request waits for the read of its body, which on standard input may never end.
	body, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, pipe.WithoutBOM(file))
		feed.CloseWithError(err)
	}()
	defer context.AfterFunc(o.ctx(), func() { feed.CloseWithError(context.Cause(o.ctx())) })()
	return o.runAndReport(restoring, body, name)
}
