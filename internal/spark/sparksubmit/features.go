package sparksubmit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	confDir        = "/opt/spark/conf"
	confDirEnv     = "SPARK_CONF_DIR"
	hadoopConfEnv  = "HADOOP_CONF_DIR"
	hadoopTokenEnv = "HADOOP_TOKEN_FILE_LOCATION"

	resourceProfileLabel = "spark-exec-resourceprofile-id"
	appIDPlaceholder     = "{{APP_ID}}"
)

// applyConf does to a pod what Spark's feature steps do to both roles.
func (p *pod) applyConf() {
	p.Spec.RestartPolicy = corev1.RestartPolicyNever
	p.applyImage()
	p.applyAccount()
	p.Labels = k8slabels.Merge(p.Labels, p.ownLabels())
	p.applyAnnotations()
	p.applyScheduling()
	p.applySizes()
	p.applyEnv()
	p.applySecrets()
	p.applyVolumes()
	p.applyScratch()
	p.applyPrivileges()
}

// applyPrivileges follows Spark 4.3, which turns privilege escalation off unless a property allows it.
func (p *pod) applyPrivileges() {
	const name = "securityContext.allowPrivilegeEscalation"
	if p.b.version.before(spark43) {
		return
	}
	c, security := p.b.conf, ptr.Deref(p.spark().SecurityContext, corev1.SecurityContext{})
	if key := c.first(p.role.k8sKey(name), k8s+name); c.has(key) || security.AllowPrivilegeEscalation == nil {
		security.AllowPrivilegeEscalation = new(c.boolean(key, false))
	}
	p.spark().SecurityContext = &security
}

func (p *pod) applyImage() {
	b, c, spark := p.b, p.b.conf, p.spark()
	roleKey, sharedKey := p.role.k8sKey("container.image"), k8s+"container.image"
	// Spark would fail rather than take the template's.
	// For a Connect server, the Spark operator prefers it.
	if (IsServer(b.app) || !c.has(roleKey) && !c.has(sharedKey)) && spark.Image != "" {
		c.set(roleKey, spark.Image, p.sparkPath.Child("image"))
	}
	key := c.first(roleKey, sharedKey)
	spark.Image = c.literal(key)
	if !c.has(key) {
		b.Deny(field.Required(b.path.Child("image"), "name an image that holds Spark, here or for both roles"))
	} else {
		b.DenyInvalid(c.origin(key), c.settings[key].value, ValidateImageName(c.settings[key].value))
	}
	spark.ImagePullPolicy = corev1.PullPolicy(c.oneOf(k8s+"container.image.pullPolicy", "IfNotPresent", "Always", "IfNotPresent", "Never"))
	b.eachItem(k8s+"container.image.pullSecrets", func(secret string, origin *field.Path) {
		b.DenyInvalid(origin, secret, validation.IsDNS1123Subdomain(secret))
		p.Spec.ImagePullSecrets = append(p.Spec.ImagePullSecrets, corev1.LocalObjectReference{Name: secret})
	})
}

// ValidateImageName says why no node could pull an image of this name.
func ValidateImageName(image string) []string {
	// The library wants two characters of a repository's name, where a container runtime takes one.
	padded := image
	if repository := image[strings.LastIndex(image, "/")+1:]; len(repository) == 1 || strings.IndexAny(repository, ":@") == 1 {
		padded = image[:len(image)-len(repository)] + "x" + repository
	}
	if _, err := name.ParseReference(padded); err != nil || strings.HasSuffix(image, ":") || strings.Contains(image, "//") {
		return []string{"is not the name of an image: write registry/repository:tag, with the repository in lower case"}
	}
	return nil
}

func (p *pod) applyAccount() {
	c, key := p.b.conf, p.role.accountKey()
	if !p.role.isDriver() {
		// Spark would replace the template's account with the driver's.
		if account := p.Spec.ServiceAccountName; account != "" && !c.has(key) {
			c.set(key, account, p.role.path.Child("template", "spec", "serviceAccountName"))
		}
		key = c.first(key, p.b.driverRole().accountKey())
	}
	if account := c.literal(key); account != "" {
		p.b.DenyInvalid(c.origin(key), account, validation.IsDNS1123Subdomain(account))
		p.Spec.ServiceAccountName, p.Spec.DeprecatedServiceAccount = account, account
	}
}

// ownLabels returns the labels that Spark sets and those of the properties: all but the template's.
func (p *pod) ownLabels() map[string]string {
	b := p.b
	labels := map[string]string{
		v1beta2.LabelSparkAppSelector: b.applicationID(),
		v1beta2.LabelSparkAppName:     asLabel(b.conf.text("spark.app.name")),
		v1beta2.LabelSparkRole:        p.role.name,
		v1beta2.LabelSparkVersion:     b.versionLabel(),
	}
	for _, label := range b.conf.under(p.role.k8sKey("label.")) {
		_, reserved := labels[label.name]
		if reserved || !p.role.isDriver() && slices.Contains([]string{v1beta2.LabelSparkExecutorID, resourceProfileLabel}, label.name) {
			// When Kueue evicts an application, it copies the template's labels, among which Spark accepts these.
			if _, inTemplate := p.Labels[label.name]; inTemplate && Queued(b.app) {
				delete(b.conf.settings, p.role.k8sKey("label.")+label.name)
			} else {
				b.Deny(field.Forbidden(label.origin, "Spark sets this label itself and refuses another value: remove it"))
			}
			continue
		}
		if !b.version.before(spark40) {
			label.value = p.expand(label.value)
		}
		b.putLabel(&labels, label)
	}
	return labels
}

func (b *builder) putLabel(labels *map[string]string, label setting) {
	b.Deny(metavalidation.ValidateLabels(map[string]string{label.name: label.value}, label.origin)...)
	put(labels, label.name, label.value)
}

func (b *builder) putAnnotation(annotations *map[string]string, annotation setting) {
	b.Deny(apivalidation.ValidateAnnotations(map[string]string{annotation.name: annotation.value}, annotation.origin)...)
	put(annotations, annotation.name, annotation.value)
}

func (p *pod) applyAnnotations() {
	for _, annotation := range p.b.conf.under(p.role.k8sKey("annotation.")) {
		annotation.value = p.expand(annotation.value)
		p.b.putAnnotation(&p.Annotations, annotation)
	}
}

// expand fills in Spark's placeholders. Every executor is previewed as number 1, and the driver has no number.
func (p *pod) expand(text string) string {
	executorID := "1"
	if p.role.isDriver() {
		executorID = ""
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, appIDPlaceholder, p.b.applicationID()), "{{EXECUTOR_ID}}", executorID)
}

func (p *pod) applyScheduling() {
	c := p.b.conf
	for _, selector := range slices.Concat(c.under(k8s+"node.selector."), c.under(p.role.k8sKey("node.selector."))) {
		p.b.putLabel(&p.Spec.NodeSelector, selector)
	}
	if key := c.first(p.role.k8sKey("scheduler.name"), k8s+"scheduler.name"); c.text(key) != "" {
		p.b.DenyInvalid(c.origin(key), c.text(key), validation.IsDNS1123Subdomain(c.text(key)))
		p.Spec.SchedulerName = c.text(key)
	}
}

func (p *pod) applyEnv() {
	b := p.b
	// spark-submit would name the user that ran it, which is this one in the Spark operator's image.
	if !IsServer(b.app) {
		p.setEnv("SPARK_USER", cmp.Or(ptr.Deref(b.spec.ProxyUser, ""), "spark"))
	}
	p.setEnv("SPARK_APPLICATION_ID", b.applicationID())
	for _, variable := range b.conf.under(p.role.envPrefix) {
		b.DenyInvalid(variable.origin, variable.name, validation.IsRelaxedEnvVarName(variable.name))
		p.setEnv(variable.name, variable.value)
	}
}

func (p *pod) applySecrets() {
	b := p.b
	for _, secret := range b.conf.under(p.role.k8sKey("secrets.")) {
		volume := secret.name + "-volume"
		if len(validation.IsDNS1123Label(volume)) > 0 || secret.value == "" {
			b.Deny(field.Invalid(secret.origin, secret.value, "needs a path, and a Secret whose name can start a volume's: list it in "+p.role.path.Child("secrets").String()))
		}
		p.attach(secretVolume(secret.name), corev1.VolumeMount{Name: volume, MountPath: secret.value}, secret.origin)
	}
	for _, ref := range b.conf.under(p.role.k8sKey("secretKeyRef.")) {
		secret, key, _ := strings.Cut(ref.value, ":")
		b.DenyInvalid(ref.origin, ref.name, validation.IsRelaxedEnvVarName(ref.name))
		if len(validation.IsDNS1123Subdomain(secret)) > 0 || len(validation.IsConfigMapKey(key)) > 0 {
			b.Deny(field.Invalid(ref.origin, ref.value, "must name a Secret and one of its keys, as in credentials:password"))
		}
		p.addEnv(corev1.EnvVar{Name: ref.name, ValueFrom: &corev1.EnvVarSource{
			SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: secret}, Key: key},
		}})
	}
}
