// Package dbmanager serves Katib's DBManager gRPC service from the Trials, on every replica.
//
// A call carries no credential and no namespace, so its caller is the pod that has its source address.
// A report is acknowledged only once it is in the Trial's status.
package dbmanager

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"runtime/debug"
	"time"

	api "github.com/kubeflow/katib/pkg/apis/manager/v1beta1"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Options configure the service.
type Options struct {
	// Namespaces are those whose Trials are served. None means all.
	Namespaces []string
	// Readers are the service accounts whose pods may read the Trials of any namespace.
	Readers []client.ObjectKey
}

// Server is the service. New makes one.
type Server struct {
	Options
	client client.Client
	limits *limits
	calls  *prometheus.CounterVec
}

// New returns a Server that uses a client with no cache.
func New(c client.Client, options Options, registerer prometheus.Registerer) *Server {
	return &Server{Options: options, client: c, limits: newLimits(), calls: promauto.With(registerer).NewCounterVec(prometheus.CounterOpts{
		Name: "usher_db_manager_calls_total", Help: "Calls to Katib's DB manager service, by method and gRPC status code.",
	}, []string{"method", "code"})}
}

// Serve answers calls until ctx ends, and then finishes those that have begun.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	const drainFor, window = 10 * time.Second, 64 << 10
	server := grpc.NewServer(
		grpc.MaxRecvMsgSize(maxRequestBytes), grpc.MaxConcurrentStreams(maxPodCalls), grpc.MaxHeaderListSize(8<<10),
		// A fixed window keeps a request in its sender until its turn has come.
		grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window), grpc.ConnectionTimeout(drainFor),
		// The SDK opens a connection for each call, and leaves it open.
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionIdle: time.Minute}),
	)
	server.RegisterService(&grpc.ServiceDesc{ServiceName: api.DBManager_ServiceDesc.ServiceName, Streams: []grpc.StreamDesc{
		method(s, "ReportObservationLog", s.report),
		method(s, "GetObservationLog", s.read),
	}}, nil)
	served := make(chan error, 1)
	go func() { served <- server.Serve(limitedListener{listener, s.limits}) }()
	select {
	case err := <-served:
		return fmt.Errorf("serving the DB manager: %w", err)
	case <-ctx.Done():
		defer time.AfterFunc(drainFor, server.Stop).Stop()
		server.GracefulStop()
		return nil
	}
}

// method serves a unary call as a stream, which is the same on the wire, so that no request is read before it is let in.
func method[R any, Request interface {
	*R
	proto.Message
}](s *Server, name string, answer func(context.Context, *corev1.Pod, Request) (proto.Message, error),
) grpc.StreamDesc {
	return grpc.StreamDesc{StreamName: name, Handler: func(_ any, stream grpc.ServerStream) (err error) {
		defer func() {
			// Nothing else recovers a panic on this goroutine, and the process also admits every pod.
			if cause := recover(); cause != nil {
				err = status.Errorf(codes.Internal, "the call crashed, which is a bug in Usher: %v", cause)
				slog.Error("A call to the DB manager panicked", "err", err, "stack", string(debug.Stack()))
			}
			s.calls.WithLabelValues(name, status.Code(err).String()).Inc()
		}()
		request := Request(new(R))
		reply, err := s.admit(stream, request, func(ctx context.Context, pod *corev1.Pod) (proto.Message, error) { return answer(ctx, pod, request) })
		if err == nil {
			return stream.SendMsg(reply)
		}
		if _, known := status.FromError(err); !known {
			return status.Error(codes.Unavailable, err.Error())
		}
		return err
	}}
}

// admit takes a call through the limits, finds its pod, reads its request, and has it answered.
func (s *Server) admit(stream grpc.ServerStream, request proto.Message, answer func(context.Context, *corev1.Pod) (proto.Message, error)) (proto.Message, error) {
	ctx, cancel := context.WithTimeout(stream.Context(), callTimeout)
	defer cancel()
	from, _ := peer.FromContext(ctx)
	caller := s.limits.callerAt(from.Addr)
	leave, err := caller.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	pod, err := s.identify(ctx, caller)
	if err != nil {
		return nil, err
	}
	free, err := s.limits.turns.Take(ctx, pod.Namespace)
	if err != nil {
		return nil, err
	}
	defer free()
	// An empty message keeps the bytes undecoded, until the namespace has paid for them.
	raw := &emptypb.Empty{}
	if err := stream.RecvMsg(raw); err != nil {
		return nil, err
	}
	data := raw.ProtoReflect().GetUnknown()
	if err := s.limits.tenant(pod.Namespace).WaitN(ctx, len(data)/bytesPerCall); err != nil {
		return nil, err
	}
	if err := proto.Unmarshal(data, request); err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	return answer(ctx, pod)
}
