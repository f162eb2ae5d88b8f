package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// SparkConnect keeps a Spark Connect server running, to which clients such as notebooks send queries.
//
// +kubebuilder:object:root=true
// +kubebuilder:metadata:annotations="api-approved.kubernetes.io=https://github.com/kubeflow/spark-operator/pull/1298"
// +kubebuilder:resource:shortName=sparkconn
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=.status.state
// +kubebuilder:printcolumn:name=PodName,type=string,JSONPath=.status.server.podName
// +kubebuilder:printcolumn:name=Executors,type=integer,JSONPath=.status.executors.running,priority=1
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="ServerPodReady")].message`,priority=1
type SparkConnect struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the server and its executors. Any edit, except of the Service, replaces the server.
	Spec SparkConnectSpec `json:"spec"`
	// Status says whether the server is ready, and why not.
	Status SparkConnectStatus `json:"status,omitzero"`
}

// SparkConnectList is a list of SparkConnects.
//
// +kubebuilder:object:root=true
type SparkConnectList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []SparkConnect `json:"items"`
}

// SparkConnectSpec describes a server and its executors.
type SparkConnectSpec struct {
	// SparkVersion is the version of Spark in the image, such as 4.1.2.
	SparkVersion string `json:"sparkVersion"`
	// Image holds Spark, for each role whose template names no image.
	Image *string `json:"image,omitempty"`
	// SparkConf holds Spark's properties.
	SparkConf map[string]string `json:"sparkConf,omitempty"`
	// HadoopConf holds Hadoop's properties, with or without the prefix spark.hadoop.
	HadoopConf map[string]string `json:"hadoopConf,omitempty"`
	// Server describes the server's pod and Service.
	Server ServerSpec `json:"server"`
	// Executor describes the executors.
	Executor ExecutorSpec `json:"executor"`
	// DynamicAllocation lets the server change the number of executors.
	DynamicAllocation *v1beta2.DynamicAllocation `json:"dynamicAllocation,omitempty"`
}

// ServerSpec describes the server's pod and Service.
type ServerSpec struct {
	SparkPodSpec `json:",inline"`

	// Service gives the server's Service its name, labels, annotations, type and ports.
	Service *corev1.Service `json:"service,omitempty"`
}

// ExecutorSpec describes the executors.
type ExecutorSpec struct {
	SparkPodSpec `json:",inline"`

	// Instances is the number of executors. Unset, it is 2, unless they are allocated dynamically.
	Instances *int32 `json:"instances,omitempty"`
}

// SparkPodSpec is what the server and the executors have in common.
type SparkPodSpec struct {
	// Cores is the number of cores that Spark uses, and that the pod requests. Unset, it is 1.
	Cores *int32 `json:"cores,omitempty"`
	// Memory is the heap, such as 512m or 2g. The pod requests Spark's overhead too. Unset, it is 1g.
	Memory *string `json:"memory,omitempty"`
	// Template is a pod template. A server's own requests and limits override those that follow from Cores and Memory.
	//
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Template *runtime.RawExtension `json:"template,omitempty"`
}

// SparkConnectStatus says whether a server is ready, and why not.
type SparkConnectStatus struct {
	// State is Ready or NotReady, as the server's pod is.
	State SparkConnectState `json:"state,omitempty"`
	// Conditions are ServerPodReady and, while they hold, Waiting, Restarted and Degraded.
	//
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Server says where the server is.
	Server SparkConnectServerStatus `json:"server,omitzero"`
	// Executors counts the executors by the phase of their pod, in lower case.
	Executors map[string]int `json:"executors,omitempty"`
	// StartTime is when a controller first saw the object.
	StartTime metav1.Time `json:"startTime,omitzero"`
	// LastUpdateTime is when the status last changed.
	LastUpdateTime metav1.Time `json:"lastUpdateTime,omitzero"`
}

// SparkConnectServerStatus says where a server is.
type SparkConnectServerStatus struct {
	// PodName names the server's pod.
	PodName string `json:"podName,omitempty"`
	// PodIP is the address of that pod.
	PodIP string `json:"podIp,omitempty"`
	// ServiceName names the Service that clients connect to.
	ServiceName string `json:"serviceName,omitempty"`
}

// SparkConnectState says whether a server takes queries.
type SparkConnectState string

// The states of a server.
const (
	SparkConnectStateReady    SparkConnectState = "Ready"
	SparkConnectStateNotReady SparkConnectState = "NotReady"
)

// The conditions of a SparkConnect. Only the first is the Spark operator's.
const (
	// ConditionServerPodReady follows the state. Its message says what holds up the server or its executors.
	ConditionServerPodReady = "ServerPodReady"
	// ConditionWaiting is there while the next server has not been created.
	ConditionWaiting = "Waiting"
	// ConditionRestarted holds the cause of the last failure, until a server has run steadily. Its time is that of the first in a row.
	ConditionRestarted = "Restarted"
	// ConditionDegraded says what of the spec a server that runs does not have.
	ConditionDegraded = "Degraded"
)
