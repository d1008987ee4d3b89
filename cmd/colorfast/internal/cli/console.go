package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/console"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/screen"
)

func (a *app) console() *cobra.Command {
	var listen, by string
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Serve web pages for approvals and incidents",
		Long: `Console prints a link and serves it until interrupted. The link holds a token that is new
at each start. Whoever has it can read every memory, decide held calls and revoke sources.`,
		Example: "  colorfast console\n  colorfast console --listen 127.0.0.1:9000 --by ana",
		Args:    cobra.NoArgs,
		RunE: a.withMonitor(func(ctx context.Context, m api.Monitor, _ []string) error {
			host, _, err := net.SplitHostPort(listen)
			if err != nil {
				return usagef("--listen takes HOST:PORT, such as 127.0.0.1:9000")
			}
			listener, err := net.Listen("tcp", listen)
			if err != nil {
				return fmt.Errorf("%w; choose another address with --listen", err)
			}
			defer listener.Close()
			page := console.New(m, by, host)
			bar := screen.NewProgress("indexing")
			err = page.Warm(adapter.WithProgress(ctx, bar.Set))
			if bar.Stop(); ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil { // calls can be decided while the store is down
				a.complain(fmt.Errorf("warning: indexing will go on when a page needs it: %w", err))
			}
			at := listener.Addr().(*net.TCPAddr)
			if at.IP.IsUnspecified() {
				host = "localhost"
			}
			if !at.IP.IsLoopback() {
				a.complain(errors.New("warning: other machines can reach the console, and it has no TLS; prefer loopback and an SSH tunnel"))
			}
			link := "http://" + net.JoinHostPort(host, strconv.Itoa(at.Port)) + page.Path()
			a.result(map[string]string{"url": link}, func() { a.out.Line("%s\nKeep this link to yourself. Ctrl-C stops the console.", link) })
			if err := a.out.Flush(); err != nil {
				return err
			}
			return serve(ctx, listener, page)
		}),
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:7411", "the `ADDRESS` to serve on; port 0 picks a free one")
	byFlag(cmd, &by)
	return cmd
}

// serve runs until ctx ends, and then gives a decision in progress time to finish.
func serve(ctx context.Context, listener net.Listener, h http.Handler) error {
	server := &http.Server{Handler: h, ReadTimeout: 30 * time.Second, IdleTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_ = server.Shutdown(grace) // a browser's spare connections can outlast it
	return server.Close()
}
