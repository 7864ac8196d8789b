package service

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/diffgate/diffgate/report/service/internal/store"
	"github.com/diffgate/diffgate/report/service/internal/web"
)

// shutdownGrace is how long requests may take to finish after an interrupt.
const shutdownGrace = 25 * time.Second

type serveFlags struct {
	listen, publicURL, cert, key         string
	maxUpload, uploadRate, retentionDays uint16
	cacheSize                            uint32
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the pages and the API",
		Args:  cobra.NoArgs,
		RunE:  withStore(store.Create, f.serve),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "the `ADDR` to listen on; :8080 is every interface")
	flags.StringVar(&f.publicURL, "public-url", "", "the `URL` by which users reach the service, if a proxy stands before it")
	flags.StringVar(&f.cert, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "the PEM `FILE` with the certificate's key")
	flags.Uint16Var(&f.maxUpload, "max-upload", 64, "refuse a result of more than this many `MiB`, uncompressed")
	flags.Uint16Var(&f.uploadRate, "upload-rate", 300, "allow each repository `N` uploads a minute; 0 for any number")
	flags.Uint16Var(&f.retentionDays, "retention-days", 0, "delete runs `N` days after their upload, but for each branch's latest backlog; 0 keeps all")
	flags.Uint32Var(&f.cacheSize, "cache-size", 1024, "keep up to this many `MiB` in each repository's shared cache; 0 for no cache")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command, _ []string, db *store.Store) error {
	log := slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	options, err := f.options(db, log)
	if err != nil {
		return err
	}
	listener, address, err := f.open()
	if err != nil {
		return err
	}
	defer listener.Close()
	// With PostgreSQL there is no folder, and uploads wait in the temporary one.
	data := "PostgreSQL"
	if databaseURL(cmd) == "" {
		// On Windows a killed process leaves behind the uploads that it was receiving.
		data, options.SpoolDir = dataDir(cmd), filepath.Join(dataDir(cmd), "diffgate-uploads")
		if err := errors.Join(os.RemoveAll(options.SpoolDir), os.Mkdir(options.SpoolDir, 0o700)); err != nil {
			return err
		}
	}
	metrics.ExposeMetadata(true)
	server := &http.Server{
		Handler:           web.New(options),
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       5 * time.Minute,
		WriteTimeout:      10 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	log.Info("listening", "url", address, "data", data)

	group, ctx := errgroup.WithContext(cmd.Context())
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		expireHourly(ctx, db, time.Duration(f.retentionDays)*24*time.Hour, log)
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		log.Info("stopping")
		grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
		defer cancel()
		if server.Shutdown(grace) != nil {
			log.Warn("cutting off the requests that have not finished")
			return server.Close()
		}
		return nil
	})
	return group.Wait()
}

func (f *serveFlags) options(db *store.Store, log *slog.Logger) (web.Options, error) {
	options := web.Options{Store: db, Log: log, MaxUpload: int64(f.maxUpload) << 20, UploadsPerMinute: int(f.uploadRate), CacheSize: int64(f.cacheSize) << 20}
	if f.maxUpload == 0 {
		return options, errors.New("--max-upload must be at least 1")
	}
	if f.publicURL == "" {
		return options, nil
	}
	u, err := url.Parse(strings.TrimSuffix(f.publicURL, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.String() != u.Scheme+"://"+u.Host {
		return options, fmt.Errorf("--public-url is %q, not of the form https://HOST[:PORT] with no path", f.publicURL)
	}
	options.PublicURL = u
	return options, nil
}

// open returns the listener and its address.
func (f *serveFlags) open() (net.Listener, string, error) {
	var config *tls.Config
	if f.cert != "" {
		certificate, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, "", fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}
	}
	listener, err := net.Listen("tcp", f.listen)
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("%w: choose another HOST:PORT with --listen", err)
	case config == nil:
		return listener, "http://" + listener.Addr().String(), nil
	}
	return tls.NewListener(listener, config), "https://" + listener.Addr().String(), nil
}

func expireHourly(ctx context.Context, db *store.Store, retention time.Duration, log *slog.Logger) {
	for ctx.Err() == nil {
		switch deleted, err := db.Expire(ctx, retention); {
		case err != nil && ctx.Err() == nil:
			log.Error("old runs were not deleted", "error", err)
		case deleted > 0:
			log.Info("deleted old runs", "runs", deleted)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Hour):
		}
	}
}
