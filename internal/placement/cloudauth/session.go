package cloudauth

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

const (
	// While a login is valid, the cloud is asked at most this often. Any pod can make a registry refuse the login, by naming a
	// repository that Usher may not read.
	renewalPause   = 30 * time.Second
	renewalTimeout = 20 * time.Second
)

// A session holds the login for one registry. It renews the login in the background after half of its lifetime. If that fails, it
// uses the old login until it expires.
type session struct {
	host     string
	provider provider

	mu                          sync.Mutex
	current                     login
	triedAt, renewAt, expiresAt time.Time
	// err is the result of the last renewal. renewing is nil, or closed when the next one ends.
	err      error
	renewing chan struct{}
}

func (s *session) login(ctx context.Context, refused string) (username, password string, err error) {
	if renewed := s.renewIfDue(ctx, refused); renewed != nil {
		select {
		case <-renewed:
		case <-ctx.Done():
			return "", "", ctx.Err()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil && !s.isUsable(refused) {
		return "", "", s.err
	}
	return s.current.username, s.current.password, nil
}

func (s *session) isUsable(refused string) bool {
	return time.Now().Before(s.expiresAt) && s.current.password != refused
}

// renewIfDue returns a channel if the caller has to wait for a renewal.
func (s *session) renewIfDue(ctx context.Context, refused string) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, usable := time.Now(), s.isUsable(refused)
	due := !usable || !now.Before(s.renewAt)
	paused := now.Before(s.expiresAt) && now.Sub(s.triedAt) < renewalPause
	if due && !paused && s.renewing == nil {
		s.renewing = make(chan struct{})
		go s.renew(context.WithoutCancel(ctx))
	}
	if usable {
		return nil
	}
	return s.renewing
}

func (s *session) renew(ctx context.Context) {
	next, err := s.ask(ctx)
	if err != nil {
		slog.WarnContext(ctx, "Cannot log in to a registry with the workload identity", "host", s.host, "error", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.triedAt, s.err = time.Now(), err; err == nil {
		s.current, s.renewAt, s.expiresAt = next, s.triedAt.Add(next.lifetime/2), s.triedAt.Add(next.lifetime)
	}
	close(s.renewing)
	s.renewing = nil
}

func (s *session) ask(ctx context.Context) (_ login, err error) {
	defer func() {
		// Without this, a panic in a cloud's SDK would end the process.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, renewalTimeout)
	defer cancel()
	return s.provider(ctx, s.host)
}
