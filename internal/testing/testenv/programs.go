package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/version"
)

// Root returns the directory of the checkout. It panics if the go command cannot find the module.
var Root = sync.OnceValue(func() string {
	return filepath.Dir(string(builders.Must(exec.Command("go", "env", "GOMOD").Output())))
})

// Tool returns the path of a tool that hack/tool pins, and installs it if necessary.
func Tool(name string) (string, error) { return output(filepath.Join(Root(), "hack", "tool"), name) }

var (
	// WebhookProgram builds cmd/webhook and returns its path.
	WebhookProgram = sync.OnceValues(func() (string, error) { return build("webhook") })
	// UsherProgram builds cmd/usher and returns its path.
	UsherProgram = sync.OnceValues(func() (string, error) { return build("usher") })
)

// build writes to a fixed path, so that only the first test package has to link the program.
// A test built with the race detector gets a program that has it too.
func build(name string) (string, error) {
	dir, args := filepath.Join(Root(), "bin", "test"), []string{"build", version.BuildTags, "-ldflags=-s -w"}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		dir, args = filepath.Join(Root(), "bin", "race"), append(args, "-race")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	program := filepath.Join(dir, name)
	_, err = output("go", append(args, "-o", program, "./cmd/"+name)...)
	return program, err
}

// output runs a program in the root of the checkout, and returns its standard output.
func output(program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = Root(), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.TrimSpace(string(out)), nil
}

const wrapperScript = `#!/bin/sh
(
  while kill -0 $$; do
    kill -0 $PPID || { kill -KILL $$; exit; }
    sleep 1
  done
) >/dev/null 2>&1 &
exec "$0.real" "$@"
`

// wrapProgram returns a script that runs program and kills it when the caller dies. A test that panics or times out runs no cleanup.
func wrapProgram(dir, program string) (string, error) {
	script := filepath.Join(dir, filepath.Base(program))
	// A child forked while the script is open for writing would make it "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return script, errors.Join(os.Symlink(program, script+".real"), os.WriteFile(script, []byte(wrapperScript), 0o755))
}
