package testenv

import (
	"io"
	"net"
	"slices"
	"sync"

	"github.com/usher/usher/internal/testing/builders"
)

// service stands in for a Kubernetes Service: one address that sends connections to the replicas in turn.
type service struct {
	listener net.Listener

	mu       sync.Mutex
	backends []string
}

func newService() *service {
	listener := builders.Must(net.Listen("tcp", "127.0.0.1:0"))
	s := &service{listener: listener}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.forward(conn)
		}
	}()
	return s
}

func (s *service) add(address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backends = append(s.backends, address)
}

func (s *service) remove(address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backends = slices.DeleteFunc(s.backends, func(backend string) bool { return backend == address })
}

func (s *service) next() (address string, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.backends) == 0 {
		return "", false
	}
	address = s.backends[0]
	s.backends = append(s.backends[1:], address)
	return address, true
}

func (s *service) forward(caller net.Conn) {
	defer caller.Close()
	address, found := s.next()
	if !found {
		return
	}
	replica, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	// When either side closes or fails, the connection is closed. The other side does not need the error.
	go func() {
		defer replica.Close()
		_, _ = io.Copy(replica, caller)
	}()
	_, _ = io.Copy(caller, replica)
}
