package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// Root returns the folder of the checkout.
var Root = sync.OnceValues(func() (string, error) {
	module, err := output("", "go", "env", "GOMOD")
	return filepath.Dir(module), err
})

var (
	// WebhookProgram builds cmd/webhook and returns its path.
	WebhookProgram = sync.OnceValues(func() (string, error) { return build("webhook") })
	// UsherProgram builds cmd/usher and returns its path.
	UsherProgram = sync.OnceValues(func() (string, error) { return build("usher") })
)

// build writes to a fixed path, so that of many test packages only the first pays for the link.
// A test built with the race detector gets a program that has it too.
func build(name string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	folder, args := filepath.Join(root, "bin", "test"), []string{"build", "-ldflags=-s -w"}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		folder, args = filepath.Join(root, "bin", "race"), append(args, "-race")
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Open(folder)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	program := filepath.Join(folder, name)
	_, err = output(root, "go", append(args, "-o", program, "./cmd/"+name)...)
	return program, err
}

func output(dir, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.TrimSpace(string(out)), nil
}

const tetherScript = `#!/bin/sh
(
  while kill -0 $$; do
    kill -0 $PPID || { kill -KILL $$; exit; }
    sleep 1
  done
) >/dev/null 2>&1 &
exec "$0.real" "$@"
`

// tether returns a script that becomes program and dies with its caller. A test that panics or times out runs no cleanup.
func tether(dir, program string) (string, error) {
	script := filepath.Join(dir, filepath.Base(program))
	if err := os.Symlink(program, script+".real"); err != nil {
		return "", err
	}
	// A child forked while the script is open for writing would make it "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return script, os.WriteFile(script, []byte(tetherScript), 0o755)
}
