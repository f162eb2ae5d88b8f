package main

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

type logFlags struct {
	level  slog.Level
	format string
}

func (f *logFlags) bind(flags *pflag.FlagSet) {
	flags.TextVar(&f.level, "log-level", slog.LevelInfo, "The lowest `level` to log: debug, info, warn or error")
	flags.StringVar(&f.format, "log-format", "json", "The format of log lines: json or text")
}

// install sends the logs of Usher and of all its libraries through one handler.
func (f *logFlags) install() error {
	var handler slog.Handler
	options := &slog.HandlerOptions{Level: f.level}
	switch f.format {
	case "json":
		handler = slog.NewJSONHandler(os.Stderr, options)
	case "text":
		handler = slog.NewTextHandler(os.Stderr, options)
	default:
		return fmt.Errorf("--log-format is %q: use json or text", f.format)
	}
	slog.SetDefault(slog.New(handler))
	logger := logr.FromSlogHandler(handler)
	log.SetLogger(logger)
	klog.SetLogger(logger)
	return nil
}
