package testenv

import (
	"io"
	"net"
	"slices"
)

// serve stands in for a Kubernetes Service: one address that sends connections to the replicas in turn.
func (u *Usher) serve() {
	for turn := 0; ; turn++ {
		caller, err := u.service.Accept()
		if err != nil {
			return
		}
		if ready := slices.DeleteFunc(u.Replicas(), func(r *Replica) bool { return r.stopping.Load() }); len(ready) > 0 {
			go forward(caller, ready[turn%len(ready)].Address)
		} else {
			caller.Close()
		}
	}
}

func forward(caller net.Conn, address string) {
	defer caller.Close()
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
