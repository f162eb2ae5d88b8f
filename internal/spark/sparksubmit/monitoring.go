package sparksubmit

import (
	"cmp"
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

const (
	metricsDir   = "/etc/metrics/conf"
	metricsFile  = "metrics.properties"
	exporterFile = "prometheus.yaml"

	defaultExporterPort     = 8090
	defaultExporterPortName = "jmx-exporter"

	defaultMetrics = `*.sink.jmx.class=org.apache.spark.metrics.sink.JmxSink
driver.source.jvm.class=org.apache.spark.metrics.source.JvmSource
executor.source.jvm.class=org.apache.spark.metrics.source.JvmSource
`
)

//go:embed prometheus.yaml
var defaultExporterConfig string

func (b *builder) exposes(r role) bool {
	if r.isDriver() {
		return b.app.ExposeDriverMetrics()
	}
	return b.app.ExposeExecutorMetrics()
}

func (b *builder) monitors() bool {
	m := b.spec.Monitoring
	return m != nil && (m.Prometheus != nil || m.ExposeDriverMetrics || m.ExposeExecutorMetrics ||
		ptr.Deref(m.MetricsProperties, "") != "" || ptr.Deref(m.MetricsPropertiesFile, "") != "")
}

// monitoringFiles returns the files that monitoring needs and the image lacks.
func (b *builder) monitoringFiles() map[string]string {
	if !b.monitors() {
		return nil
	}
	m, files := b.spec.Monitoring, map[string]string{}
	if ptr.Deref(m.MetricsPropertiesFile, "") == "" {
		files[metricsFile] = cmp.Or(ptr.Deref(m.MetricsProperties, ""), defaultMetrics)
	}
	if m.Prometheus != nil && !b.app.HasPrometheusConfigFile() {
		files[exporterFile] = cmp.Or(ptr.Deref(m.Prometheus.Configuration, ""), defaultExporterConfig)
	}
	return files
}

func (b *builder) monitoringConfigMap() string { return b.app.Name + "-prom-conf" }

func (b *builder) exporterPort() int32 {
	return ptr.Deref(b.spec.Monitoring.Prometheus.Port, defaultExporterPort)
}

func (b *builder) configureMonitoring() {
	if !b.monitors() {
		return
	}
	c, m := b.conf, b.spec.Monitoring
	if files := b.monitoringFiles(); len(files) > 0 {
		b.addConfigMap(b.monitoringConfigMap(), files, b.path.Child("monitoring"))
	}
	// The expose flags alone do not replace a file that sparkConf names.
	if file := cmp.Or(ptr.Deref(m.MetricsPropertiesFile, ""), metricsDir+"/"+metricsFile); m.Prometheus == nil && m.MetricsProperties == nil && m.MetricsPropertiesFile == nil {
		c.putDefault("spark.metrics.conf", file)
	} else {
		c.put("spark.metrics.conf", file)
	}
	if m.Prometheus == nil {
		return
	}
	// The exporter's rules take the labels app_namespace and app_id from this.
	c.put("spark.metrics.namespace", b.app.Namespace+"."+b.app.Name)
	config := cmp.Or(ptr.Deref(m.Prometheus.ConfigFile, ""), metricsDir+"/"+exporterFile)
	agent := fmt.Sprintf("-javaagent:%s=%d:%s", m.Prometheus.JmxExporterJar, b.exporterPort(), config)
	for _, r := range []role{b.driverRole(), b.executorRole()} {
		if key := r.key("extraJavaOptions"); b.exposes(r) {
			c.put(key, strings.TrimSpace(c.text(key)+" "+agent))
			c.put(r.k8sKey("annotation.prometheus.io/scrape"), "true")
			c.put(r.k8sKey("annotation.prometheus.io/port"), strconv.Itoa(int(b.exporterPort())))
			c.put(r.k8sKey("annotation.prometheus.io/path"), "/metrics")
		}
	}
}

func (p *pod) customizeMonitoring() {
	b, path := p.b, p.b.path.Child("monitoring")
	// Both roles read spark.metrics.conf, exposed or not.
	if len(b.monitoringFiles()) > 0 {
		p.mountConfigMap(b.monitoringConfigMap(), volumeName(b.monitoringConfigMap(), "-vol"), metricsDir, path)
	}
	if !b.app.PrometheusMonitoringEnabled() || !b.exposes(p.role) {
		return
	}
	name := cmp.Or(ptr.Deref(b.spec.Monitoring.Prometheus.PortName, ""), defaultExporterPortName)
	port := corev1.ContainerPort{Name: name, ContainerPort: b.exporterPort()}
	for _, declared := range p.spark().Ports {
		if declared.Name == port.Name && declared.ContainerPort == port.ContainerPort {
			return
		}
	}
	p.addPort(port, path.Child("prometheus", "portName"))
}
