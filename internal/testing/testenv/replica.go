package testenv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/usher/usher/internal/testing/builders"
)

const pollInterval = 25 * time.Millisecond

// Replica is one process of the webhook program.
type Replica struct {
	// Address, MetricsAddress and ProbeAddress are each HOST:PORT.
	Address        string
	MetricsAddress string
	ProbeAddress   string
	// LogFile holds all that it wrote.
	LogFile string

	cmd      *exec.Cmd
	stopping atomic.Bool
	exited   chan struct{}
}

// StartReplica adds a replica, with flags on top of the installation's, and waits until it is ready.
func (u *Usher) StartReplica(ctx context.Context, flags ...string) (*Replica, error) {
	for {
		replica, err := u.launch(flags)
		if err != nil {
			return nil, err
		}
		if err := replica.awaitReady(ctx); err != nil {
			replica.Kill()
			// Another process can take a free port before the replica listens on it.
			if strings.Contains(replica.Log(), "address already in use") {
				continue
			}
			return nil, fmt.Errorf("the webhook did not become ready: %w\n%s", err, replica.Log())
		}
		u.mu.Lock()
		u.replicas = append(u.replicas, replica)
		u.mu.Unlock()
		return replica, nil
	}
}

func (u *Usher) launch(flags []string) (*Replica, error) {
	r := &Replica{exited: make(chan struct{})}
	findFreePorts(&r.Address, &r.MetricsAddress, &r.ProbeAddress)
	logFile, err := os.CreateTemp(u.dir, "webhook-*.log")
	if err != nil {
		return nil, err
	}
	defer logFile.Close()
	r.LogFile = logFile.Name()
	host, port, _ := strings.Cut(r.Address, ":")
	r.cmd = exec.Command(u.program, overridden(overridden(u.flags, "--bind-address="+host, "--port="+port,
		"--metrics-bind-address="+r.MetricsAddress, "--health-probe-bind-address="+r.ProbeAddress), flags...)...)
	r.cmd.Stdout, r.cmd.Stderr = logFile, logFile
	if err := r.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(r.exited)
		// Stop reads the outcome from ProcessState.
		_ = r.cmd.Wait()
	}()
	return r, nil
}

func findFreePorts(addresses ...*string) {
	for _, address := range addresses {
		listener := builders.Must(net.Listen("tcp", "127.0.0.1:0"))
		// All stay open until the end, so that no port is found twice.
		defer listener.Close()
		*address = listener.Addr().String()
	}
}

func (r *Replica) awaitReady(ctx context.Context) error {
	return wait.PollUntilContextTimeout(ctx, pollInterval, Timeout, true, func(ctx context.Context) (bool, error) {
		if !r.Running() {
			return false, errors.New(r.cmd.ProcessState.String())
		}
		return r.Ready(ctx), nil
	})
}

// Ready reports whether /readyz passes.
func (r *Replica) Ready(ctx context.Context) bool {
	_, err := get(ctx, "http://"+r.ProbeAddress+"/readyz")
	return err == nil
}

// Running reports whether the process is alive.
func (r *Replica) Running() bool {
	select {
	case <-r.exited:
		return false
	default:
		return true
	}
}

// PID is the id of the process.
func (r *Replica) PID() int { return r.cmd.Process.Pid }

// Log returns what the process has written so far.
func (r *Replica) Log() string { return string(builders.Must(os.ReadFile(r.LogFile))) }

// Stop ends the process as the kubelet would, and fails unless it exits cleanly.
func (r *Replica) Stop() error {
	r.end(syscall.SIGTERM)
	if !r.cmd.ProcessState.Success() {
		return fmt.Errorf("the webhook ended with %s", r.cmd.ProcessState)
	}
	return nil
}

// Kill ends the process with no warning.
func (r *Replica) Kill() { r.end(syscall.SIGKILL) }

func (r *Replica) end(signal os.Signal) {
	r.stopping.Store(true)
	// This fails only if the process has already ended.
	_ = r.cmd.Process.Signal(signal)
	<-r.exited
}

func get(ctx context.Context, url string) ([]byte, error) {
	response, err := http.DefaultClient.Do(builders.Must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil)))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}
