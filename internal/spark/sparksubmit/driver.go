package sparksubmit

import (
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	propertiesFile = "spark.properties"
	templateDir    = "/opt/spark/pod-template"
	templateFile   = "pod-spec-template.yml"
	templateKey    = "podspec-configmap-key"
	// inClusterMaster only selects Kubernetes: the driver connects to spark.kubernetes.driver.master.
	inClusterMaster = "k8s://https://kubernetes.default.svc"
)

func (b *builder) buildDriver(executorTemplate string) {
	r, c := b.driverRole(), b.conf
	p := b.newPod(r, b.readTemplate(r))
	p.startDriver(confDir)
	b.buildService(p)

	templateMap, propertiesMap := b.resourcePrefix()+"-driver-podspec-conf-map", "spark-drv-"+b.uniqueID()+"-conf-map"
	p.attach(configMapVolume(templateMap, corev1.KeyToPath{Key: templateKey, Path: templateFile}),
		corev1.VolumeMount{Name: "pod-template-volume", MountPath: templateDir}, nil)
	p.attach(configMapVolume(propertiesMap, corev1.KeyToPath{Key: propertiesFile, Path: propertiesFile, Mode: new(int32(0o644))}),
		corev1.VolumeMount{Name: "spark-conf-volume-driver", MountPath: confDir}, nil)
	p.setEnv(confDirEnv, confDir)

	p.finish()
	p.completeDriver(templateDir + "/" + templateFile)
	b.addConfigMap(templateMap, map[string]string{templateKey: executorTemplate}, b.path.Child("executor"))
	b.addConfigMap(propertiesMap, map[string]string{propertiesFile: FormatProperties(c.properties())}, c.path)
}

// startDriver makes the pod run Spark with the properties file in a folder.
func (p *pod) startDriver(propertiesDir string) {
	p.mountScratch()
	p.applyConf()
	p.addEnv(podIP("SPARK_DRIVER_BIND_ADDRESS"))
	p.spark().Args = append(p.spark().Args, p.b.arguments(propertiesDir)...)
	p.applyPython()
	p.applyHadoop()
}

func podIP(variable string) corev1.EnvVar {
	return corev1.EnvVar{Name: variable, ValueFrom: &corev1.EnvVarSource{
		FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "status.podIP"},
	}}
}

// completeDriver checks and names the pod, and sets the last properties.
func (p *pod) completeDriver(executorTemplatePath string) {
	b, c := p.b, p.b.conf
	p.checkSizes()
	p.normalizeHeap()
	p.dropShadowedEnv()
	meta := b.meta(DriverPodName(b.app))
	p.Name, p.Namespace, p.OwnerReferences = meta.Name, meta.Namespace, meta.OwnerReferences
	if c.has(keyDriverPodName) {
		b.DenyInvalid(c.origin(keyDriverPodName), p.Name, validation.IsDNS1123Subdomain(p.Name))
	}
	b.out.Driver = p.Pod
	p.setDriverProperties()
	c.put(k8s+"executor.podTemplateFile", executorTemplatePath)
}

// finish applies all that comes after Spark's own steps.
func (p *pod) finish() {
	p.mountSecrets()
	p.customize()
	p.provideVolumes()
}

// setDriverProperties sets the properties by which the driver knows where and what it is.
func (p *pod) setDriverProperties() {
	b, c := p.b, p.b.conf
	c.put("spark.master", inClusterMaster)
	c.put("spark.submit.deployMode", "cluster")
	c.put("spark.app.id", b.applicationID())
	c.put(k8s+"submitInDriver", "true")
	c.put(k8s+"namespace", b.app.Namespace)
	c.put(keyDriverPodName, p.Name)
	// The driver resolves the packages, and the official images give it no home to cache them in.
	if dirs := p.scratchDirs(); c.has("spark.jars.packages") && len(dirs) > 0 {
		c.putDefault("spark.jars.ivy", dirs[0]+"/.ivy2")
	}
}

func (p *pod) applyPython() {
	if p.b.program.language != python {
		return
	}
	c := p.b.conf
	if program := c.text("spark.pyspark.python"); program != "" {
		p.setEnv("PYSPARK_PYTHON", program)
	}
	if program := c.text(c.first("spark.pyspark.driver.python", "spark.pyspark.python")); program != "" {
		p.setEnv("PYSPARK_DRIVER_PYTHON", program)
	}
}

// applyHadoop mounts the Hadoop and Kerberos settings that are already in the cluster.
func (p *pod) applyHadoop() {
	c := p.b.conf
	object := func(key string) string {
		p.b.DenyInvalid(c.origin(key), c.text(key), validation.IsDNS1123Subdomain(c.text(key)))
		return c.text(key)
	}
	if key := k8s + "hadoop.configMapName"; c.has(key) {
		mount := corev1.VolumeMount{Name: "hadoop-properties", MountPath: "/opt/hadoop/conf"}
		p.attach(configMapVolume(object(key)), mount, c.origin(key))
		p.setEnv(hadoopConfEnv, mount.MountPath)
		c.put(k8s+"executor.hadoopConfigMapName", c.text(key))
	}
	if key := k8s + "kerberos.krb5.configMapName"; c.has(key) {
		p.attach(configMapVolume(object(key)), corev1.VolumeMount{Name: "krb5-file", MountPath: "/etc/krb5.conf", SubPath: "krb5.conf"}, c.origin(key))
	}
	secret, item := k8s+"kerberos.tokenSecret.name", k8s+"kerberos.tokenSecret.itemKey"
	switch {
	case c.has(secret) && !c.has(item):
		p.b.Deny(field.Required(c.origin(item), "name the key of the Secret that holds the token"))
	case c.has(item) && !c.has(secret):
		p.b.Deny(field.Required(c.origin(secret), "name the Secret that holds the token"))
	case c.has(secret):
		mount := corev1.VolumeMount{Name: "hadoop-secret", MountPath: "/mnt/secrets/hadoop-credentials"}
		p.attach(secretVolume(object(secret)), mount, c.origin(secret))
		p.setEnv(hadoopTokenEnv, mount.MountPath+"/"+c.text(item))
	}
}

var envReference = regexp.MustCompile(`\$\(([^()]*)\)`)

// referenced returns the names of the variables that the kubelet would expand in others.
func referenced(variables ...corev1.EnvVar) sets.Set[string] {
	names := sets.New[string]()
	for _, variable := range variables {
		for _, match := range envReference.FindAllStringSubmatch(variable.Value, -1) {
			names.Insert(match[1])
		}
	}
	return names
}

// dropShadowedEnv keeps the last variable of each name, which is the one that counts, unless another builds on an earlier one.
func (p *pod) dropShadowedEnv() {
	all := p.spark().Env
	needed, last := referenced(all...), map[string]int{}
	for i, variable := range all {
		last[variable.Name] = i
	}
	p.spark().Env = nil
	for i, variable := range all {
		if last[variable.Name] == i || needed.Has(variable.Name) {
			p.addEnv(variable)
		}
	}
}
