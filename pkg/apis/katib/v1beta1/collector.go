package v1beta1

import corev1 "k8s.io/api/core/v1"

// MetricsCollectorSpec says where a trial's metrics are found and how they are read.
type MetricsCollectorSpec struct {
	// Source says where the collector finds the metrics.
	Source *SourceSpec `json:"source,omitempty"`
	// Collector says how the metrics are collected. The default reads standard output.
	Collector *CollectorSpec `json:"collector,omitempty"`
}

// CollectorSpec chooses the collector.
type CollectorSpec struct {
	// Kind is StdOut, File, TensorFlowEvent, PrometheusMetric, Custom or Push.
	Kind CollectorKind `json:"kind,omitempty"`
	// CustomCollector is the sidecar of the Custom kind.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	CustomCollector *corev1.Container `json:"customCollector,omitempty"`
}

// CollectorKind is a way to collect metrics.
type CollectorKind string

// The collectors. Usher runs all but PrometheusMetric, which Katib has never run either.
const (
	StdOutCollector           CollectorKind = "StdOut"
	FileCollector             CollectorKind = "File"
	TfEventCollector          CollectorKind = "TensorFlowEvent"
	PrometheusMetricCollector CollectorKind = "PrometheusMetric"
	CustomCollector           CollectorKind = "Custom"
	PushCollector             CollectorKind = "Push"
)

// SourceSpec locates the metrics.
type SourceSpec struct {
	// HTTPGet is the endpoint that the PrometheusMetric collector scrapes.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	HTTPGet *corev1.HTTPGetAction `json:"httpGet,omitempty"`
	// FileSystemPath is the file or folder that the job writes its metrics to.
	FileSystemPath *FileSystemPath `json:"fileSystemPath,omitempty"`
	// Filter says how a line of text reports a metric. The default is name=value.
	Filter *FilterSpec `json:"filter,omitempty"`
}

// FilterSpec finds metrics in lines of text.
type FilterSpec struct {
	// MetricsFormat holds regular expressions whose first group is a metric's name and whose second is its value.
	MetricsFormat []string `json:"metricsFormat,omitempty"`
}

// FileSystemPath is a file or directory that the primary container writes.
type FileSystemPath struct {
	// Path is absolute, and inside the primary container.
	Path string `json:"path,omitempty"`
	// Kind is File or Directory.
	Kind FileSystemKind `json:"kind,omitempty"`
	// Format is TEXT or JSON.
	Format FileFormat `json:"format,omitempty"`
}

// FileSystemKind tells a file from a directory.
type FileSystemKind string

// The kinds of path.
const (
	DirectoryKind FileSystemKind = "Directory"
	FileKind      FileSystemKind = "File"
)

// FileFormat is the form of the lines of a metrics file.
type FileFormat string

// The formats of a metrics file.
const (
	TextFormat FileFormat = "TEXT"
	JSONFormat FileFormat = "JSON"
)
